"""Reads a probe's records out of all that it and the shim print, in bounded memory."""

from collections.abc import Iterator

LONGEST_RECORD = 4096
MOST_OUTPUT = 2000

Record = tuple[str, ...]


class RecordReader:
    def __init__(self, nonce: str) -> None:
        self._lead = nonce.encode() + b" "
        self._unfinished = b""
        self._output = b""

    def feed(self, chunk: bytes) -> Iterator[Record]:
        text, _, self._unfinished = (self._unfinished + chunk).rpartition(b"\n")
        for line in text.split(b"\n") if self._lead in text else [text]:
            # A launcher may put a label before the nonce.
            _, lead, record = line.partition(self._lead)
            if lead:
                yield tuple(record.decode(errors="replace").rstrip("\r").split(" "))
            elif line.strip():
                self._output = (self._output + line + b"\n")[-MOST_OUTPUT:]
        self._unfinished = self._unfinished[-2 * LONGEST_RECORD :]

    def take_output(self, to_the_end: bool = False) -> str:
        """The end of what was printed beside the records, since this was last called."""
        output = self._output + (self._unfinished if to_the_end else b"")
        self._output = b""
        return output[-MOST_OUTPUT:].decode(errors="replace").strip()
