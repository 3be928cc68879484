"""The talk steps in order. With --pause, it waits for Enter between them."""

from pathlib import Path

from evals_lie.lesson import run_folder, talk_steps

from system import rag_flags

run_folder(talk_steps(Path(__file__).parent), rag_flags())
