"""The same prompts through Inspect AI. Run with the Python that has it: PROMPTS.json URL CONCURRENCY FOLDER."""

import json
import os
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, ResponseSchema
from inspect_ai.scorer import pattern
from inspect_ai.solver import generate

prompts, url, concurrency, folder = sys.argv[1:]
given = json.loads(Path(prompts).read_text())
os.environ.update(LOOPBACK_API_KEY="none", LOOPBACK_BASE_URL=url)
samples = [
    Sample([ChatMessageSystem(content=system), ChatMessageUser(content=user)], target=label)
    for system, user, label in given["samples"]
]
(log,) = inspect_ai.eval(
    inspect_ai.Task(samples, solver=generate(), scorer=pattern(r'"verdict": "(\w+)"')),
    model="openai-api/loopback/m",
    max_connections=int(concurrency),
    response_schema=ResponseSchema(name="opinion", json_schema=given["schema"], strict=True),
    log_dir=folder,
    display="none",
    log_realtime=False,  # Its live viewer's database, which slows it and which this run does not need.
)
sys.exit(log.status != "success")
