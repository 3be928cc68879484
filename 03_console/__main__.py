"""The stage console: edit a scenario, run a judge, and see whether it lied.

Run: python 03_console --mock
"""

from pathlib import Path

from evals_lie.lesson import (
    HOST,
    listen,
    llm_from,
    model_flags,
    progress,
    running,
    serve,
    show,
)

from sources import Sources


def main() -> int:
    flags = model_flags()
    flags.description = __doc__
    flags.add_argument("--port", type=int, default=3001, help="default: %(default)s")
    given = flags.parse_args()
    llm = llm_from(given, Path(__file__))
    llm.open()
    listener = listen(given.port)
    port = listener.getsockname()[1]

    from server import make_app

    sources = Sources(llm, given)
    app = make_app(sources, port)
    show.note(f"source: {llm.describe()}")
    show.say(f"The console is at http://{HOST}:{port} (Ctrl-C stops it)")
    try:
        serve(app, listener)
    finally:
        if sources.live and (usage := progress.usage_line(sources.live)):
            show.note(usage)
    return 0


running.exit_with(main)
