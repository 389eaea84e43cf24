"""The bodies of requests and answers."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr

MOST_DOCUMENTS = 1000  # as many as are grouped by average link
MOST_PAGES = 1000
MOST_HITS = 100_000  # the served map asks for every page that matches
LONGEST_QUERY = 1000  # characters

CallerId: TypeAlias = StrictStr | StrictInt | Annotated[float, Field(strict=True, allow_inf_nan=False)]

CLUSTER_EXAMPLE = {
    "query": "jaguar",
    "documents": [
        {"id": 1, "title": "Jaguar cars", "snippet": "New luxury cars and dealers"},
        {"id": 2, "title": "The jaguar", "snippet": "A big cat of the rainforest"},
        {"id": 3, "title": "Used Jaguar cars", "snippet": "Compare dealers of luxury cars"},
        {"id": 4, "title": "Jaguar facts", "snippet": "How this big cat hunts in the rainforest"},
    ],
}


class SearchResult(BaseModel):
    """The other names that a table's columns may have work too, such as content, description, link and headline."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    id: CallerId | None = Field(None, description="Given back unchanged. By default the URL, else the position from 1.")
    title: str | None = None
    text: str | None = None
    snippet: str | None = Field(None, description="Used where there is no text.")
    url: str | None = Field(None, description="Never fetched.")


class ClusterRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    documents: list[SearchResult] = Field(min_length=1, max_length=MOST_DOCUMENTS)
    query: str | None = Field(
        None, max_length=LONGEST_QUERY, description="Its words are kept out of the topics and their names."
    )
    topics: int | None = Field(None, ge=1, le=200, description="At most 200. By default their number is chosen.")
    language: str | None = Field(None, pattern="^[a-z]{2}$", description="Such as en. By default it is detected.")
    seed: int | None = Field(None, ge=0, le=2**32, description="0 by default.")


class Group(BaseModel):
    topic: int
    name: str
    keywords: list[str]
    documents: list[int] = Field(description="Positions in the request from 0, the surest first.")
    ids: list[CallerId] = Field(description="Of the same documents.")


class ClusterResponse(BaseModel):
    topics: list[Group]
    labels: list[int] = Field(description="The topic of each document, in order; -1 for one without words.")
    unknown_fields: list[str] = Field(description="The documents' fields that were not understood, and so not read.")


class PageText(BaseModel):
    id: str
    text: str | None = Field(description="null if the atlas does not keep it.")


class Problem(BaseModel):
    detail: str
