from pydantic import BaseModel, NonNegativeInt


class Offsets(BaseModel):
    """A labelled part of a row's text. A `text` of its own, if it has one, checks the offsets."""

    start: NonNegativeInt
    end: NonNegativeInt
    text: str | None = None

    def check(self, whole: str) -> None:
        span = f"the span from {self.start} to {self.end}"
        if not self.start < self.end <= len(whole):
            raise ValueError(f"{span} is empty or lies outside the text's {len(whole)} characters")
        if self.text not in (None, found := whole[self.start : self.end]):
            raise ValueError(f"{span} is {found!r}, not {self.text!r}; offsets count characters")
