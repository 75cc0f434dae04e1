# Three perspectives on whichever model vLLM serves under the name 'scbu', at VLLM_BASE_URL or on this machine.
format: 1
strategy: debate
rounds: 3
defaults: {model: "vllm:scbu", temperature: 0.7}
members:
  - {name: Paediatrician, perspective: "As a paediatrician, weigh all the skills."}
  - {name: Speech therapist, perspective: "As a speech therapist, start from gestures."}
  - {name: Psychologist, perspective: "As a psychologist, start from how the child responds to people."}
