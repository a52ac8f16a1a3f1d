"""Loads pretrained encoders, which only training needs."""

from typing import Any

from textling.errors import TextlingError


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The (tokenizer, model) of a Hugging Face name or a local folder."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        return tokenizer, transformers.AutoModel.from_pretrained(name).float().eval()
    except (OSError, ValueError) as error:
        raise TextlingError(
            f"Cannot load the pretrained model {name!r}: {str(error).splitlines()[0]} "
            "Check the name and the connection, or give the path of a downloaded copy."
        ) from error
