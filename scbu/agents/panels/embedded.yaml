# The panel that runs when no model is named. Its result stands only if the rubric agrees.
format: 1
strategy: debate
rounds: 2
members:
  - name: Paediatrician
    model: local:HuggingFaceTB/SmolLM2-1.7B-Instruct
    perspective: As a paediatrician, weigh all the skills.
  - name: Speech therapist
    model: local:HuggingFaceTB/SmolLM2-1.7B-Instruct
    perspective: As a speech therapist, start from gestures.
  - name: Psychologist
    model: local:HuggingFaceTB/SmolLM2-1.7B-Instruct
    perspective: As a psychologist, start from how the child responds to people.
