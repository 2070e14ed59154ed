"""What the files in protocol/ describe, and the C names that follow from it."""

import re
from dataclasses import dataclass, field

# The schema's type, and what goes before and after the member's name in C.
C_TYPES = {
    "bool": ("bool ", ""),
    "u8": ("uint8_t ", ""),
    "u16": ("uint16_t ", ""),
    "u32": ("uint32_t ", ""),
    "u64": ("uint64_t ", ""),
    "s8": ("int8_t ", ""),
    "s16": ("int16_t ", ""),
    "s32": ("int32_t ", ""),
    "f32": ("float ", ""),
    "f64": ("double ", ""),
    "vec3": ("lludp_vec3 ", ""),
    "vec3d": ("lludp_vec3d ", ""),
    "vec4": ("lludp_vec4 ", ""),
    "quat": ("lludp_quat ", ""),
    "uuid": ("lludp_uuid ", ""),
    "ip": ("uint32_t ", ""),
    "port": ("uint16_t ", ""),
    "fixed4": ("uint8_t ", "[4]"),
    "text1": ("const char *", ""),
    "text2": ("const char *", ""),
    "bytes1": ("lludp_bytes ", ""),
    "bytes2": ("lludp_bytes ", ""),
}

# Types whose value must be the sender's own, and the plain type of each.
IDENTITIES = {"agent": "uuid", "session": "uuid", "circuit": "u32"}

# A message's number is its ordinal added to one of these. No datagram can carry a queue number.
FREQUENCIES = {"high": 0, "medium": 0xFF00, "low": 0xFFFF0000, "fixed": 0xFFFFFF00, "queue": 0x100}

TRANSPORTS = ("udp", "queue", "queue-else-udp")
CATEGORIES = ("land", "wind", "cloud", "task", "texture", "asset", "unthrottled")
LIST_MAX = 255


def snake_case(name: str) -> str:
    """UUIDNameRequest becomes uuid_name_request, and OwnerIDs becomes owner_ids."""
    name = re.sub(r"(?<=[A-Z]{2})s(?![a-z])", "S", name)
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


@dataclass
class Field:
    name: str
    type: str
    member: str
    identity: str = ""
    queue_only: bool = False
    first_only: bool = False
    as_integer: bool = False
    cut: int = 0

    @property
    def remarks(self) -> list[str]:
        remarks = {
            "checked against the sender": self.identity,
            "event queue only": self.queue_only,
            "false in all but the first datagram": self.first_only,
            f"cut to {self.cut} bytes": self.cut,
        }
        return [remark for remark, applies in remarks.items() if applies]


@dataclass
class Block:
    name: str
    kind: str = "single"  # or "array", or "list"
    count: int = 1  # an array's length, or the most entries of a list in one datagram
    splits: bool = False
    padded: bool = False
    leader: str = ""
    queue_only: bool = False
    lenient: bool = False
    fields: list[Field] = field(default_factory=list)

    @property
    def member(self) -> str:
        return snake_case(self.name)

    @property
    def remarks(self) -> list[str]:
        remarks = {
            "split over datagrams": self.splits,
            f"at most {self.count} in each": self.splits and self.count < LIST_MAX,
            "0 is sent as one null entry": self.padded,
            f"0, or as many as {snake_case(self.leader)}": self.leader,
        }
        return [remark for remark, applies in remarks.items() if applies]


@dataclass
class Message:
    name: str
    subject: str
    frequency: str
    ordinal: int
    note: str
    inbound: bool = False
    has_handler: bool = False
    unserved: str = ""  # why the skerry server has no handler for it
    transport: str = ""
    category: str = ""
    reliable: bool = True
    zero_coded: bool = False
    blocks: list[Block] = field(default_factory=list)

    @property
    def number(self) -> int:
        return FREQUENCIES[self.frequency] + self.ordinal

    @property
    def stem(self) -> str:
        return snake_case(self.name)

    @property
    def struct(self) -> str:
        return f"lludp_{self.stem}"

    @property
    def constant(self) -> str:
        return f"LLUDP_MESSAGE_{self.stem.upper()}"

    def struct_of(self, block: Block) -> str:
        """The struct that holds the block's fields: single blocks are flattened."""
        return self.struct if block.kind == "single" else f"{self.struct}_{block.member}"


@dataclass
class Schema:
    messages: list[Message] = field(default_factory=list)
    trusted: set[int] = field(default_factory=set)
