"""Starts mini-swe-agent's own agent, with its own default prompts, on the request in PATCHDESK_REQUEST.

With --text, the model writes each command in its reply, and need not call tools.
"""

import os
import shlex
import shutil
import sys
import traceback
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
    environment.execute = lambda action: execute({"command": f"{shell} -c {shlex.quote(action['command'])}"})
    return environment


def make_model(settings: dict[str, Any], is_text: bool) -> Any:
    """LiteLLM chooses between chat completions and Responses by the model's name."""
    name = f"openai/{os.environ['PATCHDESK_MODEL']}"
    if is_text:
        models = import_module("minisweagent.models.litellm_textbased_model")
        return models.LitellmTextbasedModel(model_name=name, **settings)
    return import_module("minisweagent.models.litellm_model").LitellmModel(model_name=name, **settings)


def main() -> None:
    sys.path.append(str(Path(__file__).with_name("packages")))
    os.environ.update(SETTINGS)
    folder = import_module("minisweagent.config").builtin_config_dir
    is_text = "--text" in sys.argv
    prompts = folder / ("mini_textbased.yaml" if is_text else "mini.yaml")
    config = import_module("yaml").safe_load(prompts.read_text(encoding="utf-8"))
    # The runner's limits are the only ones.
    settings = {**config["agent"], "cost_limit": 0}
    agent = import_module("minisweagent.agents.default").DefaultAgent(
        make_model(config["model"], is_text), make_environment(config["environment"]), **settings
    )
    if "--check" not in sys.argv:
        print(agent.run(Path(os.environ["PATCHDESK_REQUEST"]).read_text(encoding="utf-8"))["exit_status"])


if __name__ == "__main__":
    try:
        main()
    except Exception:
        traceback.print_exc()
        sys.stdout.flush()
        # An agent has five seconds to end at a limit, and unloading LiteLLM can take longer.
        os._exit(1)
