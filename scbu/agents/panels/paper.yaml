# The paper's five models and settings, with SCBU's prompts. The versions are those in its authors' published replies.
# Providers retire old models: one that is gone abstains, with the server's words. The paper gives no number of rounds.
format: 1
strategy: debate
rounds: 5
forced: true
defaults: {temperature: 0.7, max_tokens: 1000}
members:
  - {name: GPT-4o, model: "openai:gpt-4o-2024-08-06"}
  - {name: Claude 3.5 Sonnet, model: "anthropic:claude-3-5-sonnet-20240620"}
  - {name: Moonshot, model: "moonshot:moonshot-v1-32k"}
  # On your own server, at VLLM_BASE_URL.
  - {name: Qwen2 72B, model: "vllm:Qwen/Qwen2-72B-Instruct"}
  # DeepSeek points this name at its newest reasoning model, which was R1 at the time.
  - {name: DeepSeek R1, model: "deepseek:deepseek-reasoner"}
decider: {name: Chair, model: "openai:gpt-4o-2024-08-06"}
