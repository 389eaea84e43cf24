"""The limits on what is read. Each lies far above real pages, and bounds what a broken or hostile one can cost."""

_MEGABYTE = 1 << 20

PAGE_BYTES = 32 * _MEGABYTE  # as stored, and again once decompressed
PAGE_NESTING = 2000
WHOLE_FILE_BYTES = 512 * _MEGABYTE  # for formats that cannot be streamed, such as a JSON array
CONTAINER_NESTING = 4
WORKER_BYTES = 2048 * _MEGABYTE
ANSWER_SECONDS = 90  # for a language model, which a local server may first have to load

PAGE_TOO_LARGE = f"larger than the limit of {PAGE_BYTES // _MEGABYTE} MB for one page"
PAGE_TOO_DEEP = f"nested deeper than the limit of {PAGE_NESTING:,} elements"
WHOLE_FILE_TOO_LARGE = f"larger than the limit of {WHOLE_FILE_BYTES // _MEGABYTE} MB for a file that is read whole"
CONTAINER_TOO_DEEP = f"packed in more than the limit of {CONTAINER_NESTING} archives"
