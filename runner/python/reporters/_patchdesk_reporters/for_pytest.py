"""Attaches our plugins to the outermost pytest run. PYTEST_PLUGINS would reach nested runs too, and break some."""

import functools
from typing import Any


def install(module: Any) -> None:
    parse, configure = module.Config.parse, module.Config._do_configure

    @functools.wraps(parse)
    def parse_with_reporter(config: Any, *args: Any, **kwargs: Any) -> Any:
        from .channel import claim

        channel = claim("pytest")
        if not channel:
            return parse(config, *args, **kwargs)
        from .pytest_reporter import Reporter

        reporter = Reporter(config, channel)
        config.pluginmanager.register(reporter)
        try:
            return parse(config, *args, **kwargs)
        except BaseException as error:
            reporter.fail_to_start(error)
            raise

    @functools.wraps(configure)
    def configure_worker(config: Any) -> Any:
        path = getattr(config, "workerinput", {}).get("patchdesk")
        if path:
            from .channel import Channel
            from .pytest_collection import Collection

            config.pluginmanager.register(Collection(config, Channel(path)))
        return configure(config)

    module.Config.parse = parse_with_reporter
    module.Config._do_configure = configure_worker
