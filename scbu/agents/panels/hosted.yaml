# Current models from two providers. The coded script goes to both; it needs OPENAI_API_KEY and ANTHROPIC_API_KEY.
format: 1
strategy: debate
rounds: 3
members:
  - {name: Paediatrician, model: "anthropic:claude-sonnet-5-6", perspective: "As a paediatrician, weigh all the skills."}
  - {name: Speech therapist, model: "openai:gpt-6.2-sol", perspective: "As a speech therapist, start from gestures."}
  - name: Psychologist
    model: anthropic:claude-opus-5-6
    perspective: As a psychologist, start from how the child responds to people.
decider: {name: Chair, model: "openai:gpt-6.2-sol"}
