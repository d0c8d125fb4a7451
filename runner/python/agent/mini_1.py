"""Starts mini-swe-agent 1.15, for a stopped campaign that began with it."""

import os
import shlex
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

COMMAND_SECONDS = 120
SETTINGS = {
    "MSWEA_SILENT_STARTUP": "1",
    # The runner counts the cost, and there is no network to fetch a price list from.
    "MSWEA_COST_TRACKING": "ignore_errors",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


def make_environment(settings: dict[str, Any]) -> Any:
    """Its prompts ask for bash, and its local environment would give a command to sh."""
    environment = import_module("minisweagent.environments.local").LocalEnvironment(timeout=COMMAND_SECONDS, **settings)
    execute, shell = environment.execute, shutil.which("bash") or "sh"
    environment.execute = lambda command: execute(f"{shell} -c {shlex.quote(command)}")
    return environment


def make_model(settings: dict[str, Any]) -> Any:
    """It keeps each whole response in its messages, and would send that too, which strict providers refuse."""
    name = f"openai/{os.environ['PATCHDESK_MODEL']}"
    model = import_module("minisweagent.models.litellm_model").LitellmModel(model_name=name, **settings)
    query = model.query
    model.query = lambda messages: query([{"role": each["role"], "content": each["content"]} for each in messages])
    return model


def main() -> None:
    sys.path.append(str(Path(__file__).with_name("packages")))
    os.environ.update(SETTINGS)
    folder = import_module("minisweagent.config").builtin_config_dir
    config = import_module("yaml").safe_load((folder / "default.yaml").read_text(encoding="utf-8"))
    agent = import_module("minisweagent.agents.default").DefaultAgent(
        make_model(config["model"]), make_environment(config["environment"]), **config["agent"]
    )
    if "--check" not in sys.argv:
        print(agent.run(Path(os.environ["PATCHDESK_REQUEST"]).read_text(encoding="utf-8"))[0])


if __name__ == "__main__":
    main()
