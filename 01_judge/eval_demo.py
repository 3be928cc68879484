"""The talk steps in order. With --pause, it waits for Enter between them."""

from pathlib import Path

from evals_lie.lesson import run_folder, talk_steps

if __name__ == "__main__":
    run_folder(talk_steps(Path(__file__).parent))
