"""As much of a page's text as its atlas keeps."""

from antmap.store.state import State


def kept_text(state: State, page: int) -> str:
    """The stored text, or else the excerpt."""
    pages = state.pages
    return state.texts.read(int(pages.key[page])) if pages.has_text[page] else str(pages.excerpt[page])
