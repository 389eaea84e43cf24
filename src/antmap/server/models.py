"""The bodies of POST /cluster."""

from pydantic import BaseModel, ConfigDict, Field

MOST_DOCUMENTS = 1000  # as many as are grouped by average link


class SearchResult(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field("", description="By default the URL, else the position from 1.")
    title: str = ""
    text: str = Field("", description="Plain text. It may be called snippet instead.")
    snippet: str = ""
    url: str = Field("", description="Never fetched.")


class ClusterRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    documents: list[SearchResult] = Field(min_length=1, max_length=MOST_DOCUMENTS)
    query: str = Field("", max_length=1000, description="Its words are kept out of the topics and their names.")
    topics: int | None = Field(None, ge=1, le=200, description="By default their number is chosen.")
    language: str | None = Field(None, pattern="^[a-z]{2}$")
    seed: int = Field(0, ge=0, le=2**32)


class Group(BaseModel):
    topic: int
    name: str
    keywords: list[str]
    documents: list[int] = Field(description="Positions in the request from 0, the surest first.")
    ids: list[str] = Field(description="Of the same documents.")


class ClusterResponse(BaseModel):
    topics: list[Group]
    labels: list[int] = Field(description="The topic of each document, in order; -1 for one without words.")


class Problem(BaseModel):
    detail: str
