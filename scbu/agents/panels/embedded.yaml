# The panel that runs when no model is named. Its result stands only if the rubric agrees.
format: 1
strategy: debate
rounds: 2
members:
  - name: Paediatrician
    model: local:HuggingFaceTB/SmolLM2-1.7B-Instruct
    perspective: You are a paediatrician. Weigh all the skills together.
  - name: Speech therapist
    model: local:HuggingFaceTB/SmolLM2-1.7B-Instruct
    perspective: You are a speech therapist. Pointing and sharing matter most to you.
  - name: Psychologist
    model: local:HuggingFaceTB/SmolLM2-1.7B-Instruct
    perspective: You are a psychologist. Name, smiling and sharing matter most to you.
