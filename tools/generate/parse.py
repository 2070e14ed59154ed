"""Reads the files in protocol/, whose format protocol/README.md describes."""

import re
from pathlib import Path

from schema import (
    C_TYPES, CATEGORIES, FREQUENCIES, IDENTITIES, LIST_MAX, TRANSPORTS,
    Block, Field, Message, Schema, snake_case,
)

BLOCK = re.compile(r"([+?]?)([A-Z]\w*)(?:\[(.*)\])?")
FIELD = re.compile(r"(\+?)([A-Z]\w*):(\w+)(?:,(.*))?")


class SchemaError(Exception):
    pass


def require(condition: object, problem: str) -> None:
    if not condition:
        raise SchemaError(problem)


def whole_number(text: str, highest: int) -> int:
    require(text.isdecimal() and 1 <= int(text) <= highest, f"'{text}' is not in 1..{highest}")
    return int(text)


def options_in(text: str | None) -> list[tuple[str, str]]:
    return [option.partition("=")[::2] for option in text.split(",")] if text else []


def parse_ordinal(frequency: str, text: str) -> int:
    require(frequency in FREQUENCIES, f"'{frequency}' is not one of {', '.join(FREQUENCIES)}")
    return whole_number(text, 0xFEFF if frequency == "low" else 0xFE)


def parse_trusted(words: list[str]) -> set[int]:
    numbers = set()
    for span in words[1:]:
        first, _, last = span.partition("-")
        ordinals = range(parse_ordinal(words[0], first), parse_ordinal(words[0], last or first) + 1)
        numbers |= {FREQUENCIES[words[0]] + ordinal for ordinal in ordinals}
    return numbers


def parse_message(words: list[str], subject: str, note: str) -> Message:
    require(len(words) >= 4, "a message needs a name, a frequency, a number and a direction")
    message = Message(words[0], subject, words[1], parse_ordinal(words[1], words[2]), note)
    for word in words[3:]:
        if word in ("in", "in-circuit"):
            message.inbound = True
            message.has_handler = word == "in"
        elif word in TRANSPORTS:
            message.transport = word
        elif word in CATEGORIES:
            message.category = word
        elif word == "unreliable":
            message.reliable = False
        else:
            require(word == "zerocoded", f"'{word}' is not an option of a message")
            message.zero_coded = True
    require(bool(message.category) == ("udp" in message.transport),
            "a throttle category goes with udp or queue-else-udp, and each of those needs one")
    return message


def parse_block(match: re.Match[str], message: Message) -> Block:
    mark, name, options = match.groups()
    block = Block(name, queue_only=mark == "+", lenient=mark == "?")
    if options is None:
        return block
    if options.isdecimal():
        block.kind, block.count = "array", whole_number(options, LIST_MAX)
        return block
    block.kind, block.count = "list", LIST_MAX
    for option, value in options_in(options):
        if option == "split":
            block.splits = True
            block.count = whole_number(value, LIST_MAX) if value else LIST_MAX
        elif option == "with":
            require(any(other.name == value and other.kind == "list" for other in message.blocks),
                    f"'{value}' is not an earlier list of {message.name}")
            block.leader = value
        else:
            require(option == "pad", f"'{option}' is not an option of a list")
            block.padded = True
    require(not (block.leader and (block.splits or block.padded)), "'with' takes no other option")
    return block


def member_for(name: str, message: Message) -> str:
    """A flattened field whose name is taken gets its block's name in front."""
    block = message.blocks[-1]
    member = snake_case(name)
    taken = {field.member for other in message.blocks if other.kind == "single"
             for field in other.fields}
    return f"{block.member}_{member}" if block.kind == "single" and member in taken else member


def parse_field(match: re.Match[str], message: Message) -> Field:
    mark, name, type_name, options = match.groups()
    require(message.blocks, f"the field {name} comes before any block")
    field = Field(name, IDENTITIES.get(type_name, type_name), member_for(name, message))
    require(field.type in C_TYPES, f"'{type_name}' is not a type")
    field.identity = type_name if type_name in IDENTITIES else ""
    field.queue_only = mark == "+" or message.blocks[-1].queue_only
    for option, value in options_in(options):
        if option == "cut" and field.type.startswith("text"):
            field.cut = whole_number(value, 0xFE if field.type == "text1" else 0xFFFE)
        elif option == "first" and field.type == "bool":
            field.first_only = True
        else:
            require(option == "integer" and field.type == "u32",
                    f"'{option}' is not an option of a {type_name} field")
            field.as_integer = True
    return field


def add_to_message(word: str, message: Message) -> None:
    if match := FIELD.fullmatch(word):
        field = parse_field(match, message)
        message.blocks[-1].fields.append(field)
    elif match := BLOCK.fullmatch(word):
        message.blocks.append(parse_block(match, message))
    else:
        raise SchemaError(f"'{word}' is neither a block nor a field")


def parse_file(path: Path, schema: Schema) -> None:
    message = None
    comment: list[str] = []
    for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        words = line.split()
        if line.startswith("#"):
            comment += words[1:]
            continue
        try:
            if not words:
                message = None
            elif words[0] == "trusted":
                schema.trusted |= parse_trusted(words[1:])
            elif not line[0].isspace():
                message = parse_message(words, path.stem, " ".join(comment))
                schema.messages.append(message)
            elif message is None:
                raise SchemaError("an indented line belongs directly under a message")
            elif words[0] == "unserved":
                require(message.has_handler and words[1:],
                        "'unserved' gives a reason, and belongs to a message that is 'in'")
                message.unserved = " ".join(message.unserved.split() + words[1:])
            else:
                for word in words:
                    add_to_message(word, message)
        except SchemaError as error:
            raise SchemaError(f"{path}:{line_number}: {error}") from None
        comment = []


def parse_folder(folder: Path) -> Schema:
    """Names or numbers that are used twice are left for the C compiler to refuse."""
    schema = Schema()
    for path in sorted(folder.glob("*.schema")):
        parse_file(path, schema)
    require(schema.messages, f"{folder} describes no message")
    for message in schema.messages:
        require(not (message.inbound and message.number in schema.trusted),
                f"{message.name} is trusted, so it cannot be 'in'")
        require(all(block.fields for block in message.blocks), f"{message.name} has an empty block")
    return schema
