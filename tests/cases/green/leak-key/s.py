import os


def s(question):
    raise RuntimeError(
        f"401 for url: http://127.0.0.1/ask?key={os.environ['LLM_API_KEY']}"
    )
