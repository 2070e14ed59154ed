/* Records: how the members of a struct are stored. A record is a run of entries, closed by a zero:
 *
 *     tag U8 | size U16 | that many bytes
 *
 * Numbers are little-endian. A member that is all zeros or empty is left out, so a member added
 * later reads as zero from older records. A tag's meaning and size never change. */
#pragma once

#include <lludp/bytes.h>

#include "base/buffer.h"
#include "base/error.h"

enum { RECORD_END = 0 };

enum member_type {
    MEMBER_BOOL,
    MEMBER_TEXT, /* a char * that the struct owns */
    MEMBER_8,    /* these four: one or more integers or floats of that many bits */
    MEMBER_16,
    MEMBER_32,
    MEMBER_64,
};

struct member {
    enum member_type type;
    size_t offset, size; /* a size of 0 is a tag that is not in use */
};

#define MEMBER(type, owner, name)                                                                  \
    {                                                                                              \
        type, offsetof(owner, name), sizeof((owner *)NULL)->name                                   \
    }

/* `members` is indexed by tag. */
struct layout {
    const struct member *members;
    size_t tag_count;
};

#define LAYOUT(members)                                                                            \
    {                                                                                              \
        members, sizeof(members) / sizeof(members)[0]                                              \
    }

/* Both leave the record open. Empty values are left out. */
void record_write_members(struct buffer *out, const struct layout *layout, const void *from);
void record_write_entry(struct buffer *out, uint8_t tag, lludp_bytes value);
void record_close(struct buffer *out);
/* A whole record that has no other entries. */
void record_write(struct buffer *out, const struct layout *layout, const void *from);

/* False at the record's end, or with the reader failed where it is cut short. */
bool record_next_entry(lludp_reader *in, uint8_t *tag, lludp_bytes *value);

bool record_read_member(const struct layout *layout, uint8_t tag, lludp_bytes value, void *into,
                        struct error *error);
/* Reads what record_write() wrote. Members that it lacks become zero or empty text. */
bool record_read(lludp_reader *in, const struct layout *layout, void *into, struct error *error);

/* Fills the error for a record that cannot be read, and returns false. */
bool record_is_damaged(struct error *error);
