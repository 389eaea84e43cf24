"""`antmap name`, which asks a language model for names and descriptions."""

from contextlib import closing

import click

from antmap.cli import options
from antmap.cli.progress import progress_bars
from antmap.cli.terminal import show
from antmap.common.limits import ANSWER_SECONDS
from antmap.common.wording import counted


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.option("--llm", metavar="URL", required=True, help="A server with OpenAI's chat API: http://localhost:11434/v1")
@click.option("--llm-model", metavar="NAME", required=True, help="The model, as that server calls it.")
@click.option("--subtopics", is_flag=True, help="Name the subtopics too, which takes several times as long.")
@click.option(
    "--timeout", type=float, metavar="SECONDS", default=ANSWER_SECONDS, show_default=True, help="For each answer."
)
def name(out: str, llm: str, llm_model: str, subtopics: bool, timeout: float) -> None:
    """Have a language model name and describe the topics. Names that you gave stay.

    Each topic's keywords and some titles and excerpts are sent to the URL, and nowhere else. If the server needs a
    key, put it in ANTMAP_LLM_KEY. OPENAI_API_KEY is used only for OpenAI's server, or the one in OPENAI_BASE_URL.
    """
    from antmap.atlas import editing
    from antmap.cli.summary import show_topics
    from antmap.edit.naming import ask, prompts_for
    from antmap.naming.chat import ChatModel
    from antmap.store.database import load_state
    from antmap.store.snapshot import Snapshot, atlas_file

    model = ChatModel(llm, llm_model, timeout=timeout)
    with closing(Snapshot(atlas_file(out))) as snapshot:
        prompts = prompts_for(load_state(snapshot), subtopics)
    changed = []
    with progress_bars() as progress:
        # A model may take minutes, so it is asked before the atlas is locked.
        if answers := ask(model, prompts, progress):
            with editing(out) as atlas:
                changed = list(atlas.take_answers(answers))
                progress("Writing", 0, None)
    if not changed:
        show("No name or description changed.")
        return
    show_topics(changed)
    show()
    show(f"{counted(len(changed), 'topic')} named or described. `antmap undo` takes that back.")
    if not subtopics and atlas.subtopics:
        show(f"To name the {counted(len(atlas.subtopics), 'subtopic')} too, add --subtopics.")


COMMANDS = (name,)
