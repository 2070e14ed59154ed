/* How a message's struct maps to its blocks and fields. The generator fills these tables, and one
 * decoder, one encoder and one LLSD converter walk them. */
#pragma once

#include "wire/schema.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "plain fields are copied as they travel");

enum field_type {
    /* Plain: the same bytes in the struct as on the wire. */
    FIELD_U8,
    FIELD_U16,
    FIELD_U32,
    FIELD_U64,
    FIELD_S8,
    FIELD_S16,
    FIELD_S32,
    FIELD_F32,
    FIELD_F64,
    FIELD_VEC3,
    FIELD_VEC3D,
    FIELD_VEC4,
    FIELD_UUID,
    FIELD_FIXED4,
    /* Converted. */
    FIELD_BOOL,
    FIELD_QUAT,
    FIELD_IP,
    FIELD_PORT,
    FIELD_TEXT1,
    FIELD_TEXT2,
    FIELD_BYTES1,
    FIELD_BYTES2,
};

/* 0 unless the type is plain. */
static inline size_t field_plain_size(enum field_type type)
{
    static const uint8_t sizes[FIELD_BYTES2 + 1] = {
        [FIELD_U8] = 1,    [FIELD_U16] = 2,    [FIELD_U32] = 4,    [FIELD_U64] = 8,
        [FIELD_S8] = 1,    [FIELD_S16] = 2,    [FIELD_S32] = 4,    [FIELD_F32] = 4,
        [FIELD_F64] = 8,   [FIELD_VEC3] = 12,  [FIELD_VEC3D] = 24, [FIELD_VEC4] = 16,
        [FIELD_UUID] = 16, [FIELD_FIXED4] = 4,
    };
    return sizes[type];
}

static inline bool field_is_text(enum field_type type)
{
    return type == FIELD_TEXT1 || type == FIELD_TEXT2;
}

/* Which of the sender's values a field must hold. */
enum field_identity { IDENTITY_NONE, IDENTITY_AGENT, IDENTITY_SESSION, IDENTITY_CIRCUIT };

struct message_field {
    const char *name;
    enum field_type type;
    enum field_identity identity;
    uint16_t offset;     /* in the block's entry */
    uint16_t text_limit; /* bytes without the NUL; 0 for all that the length prefix allows */
    bool queue_only;
    bool first_only; /* false in every datagram of a split message but the first */
    bool as_integer; /* in LLSD, where a U32 is otherwise binary */
};

enum block_kind {
    BLOCK_SINGLE, /* its one entry is the message's own struct */
    BLOCK_ARRAY,
    BLOCK_LIST,
};

struct message_block {
    const char *name;
    const struct message_field *fields;
    const struct message_block *leader; /* this list is empty, or as long as that one */
    enum block_kind kind;
    uint16_t entry_size;
    uint16_t offset;       /* of an array, or of a list's pointer */
    uint16_t count_offset; /* of a list's count */
    uint8_t count;         /* for a list, the most in one datagram */
    uint8_t field_count;
    bool splits;
    bool padded;  /* an empty list travels as one entry of zeros */
    bool lenient; /* counts as absent when it is cut short */
    bool queue_only;
    bool names_sender;
};

struct block_entries {
    const uint8_t *first;
    size_t count;
};

static inline struct block_entries block_entries_of(const struct message_block *block,
                                                    const void *message)
{
    const uint8_t *members = message;
    struct block_entries entries = {members + block->offset, block->count};
    if (block->kind == BLOCK_LIST) {
        memcpy(&entries.first, members + block->offset, sizeof entries.first);
        memcpy(&entries.count, members + block->count_offset, sizeof entries.count);
    }
    return entries;
}

static inline void block_set_list(const struct message_block *block, void *message,
                                  struct block_entries entries)
{
    uint8_t *members = message;
    memcpy(members + block->offset, &entries.first, sizeof entries.first);
    memcpy(members + block->count_offset, &entries.count, sizeof entries.count);
}

static inline const void *block_member(const struct message_block *block,
                                       struct block_entries entries, size_t index,
                                       const struct message_field *field)
{
    return entries.first + index * block->entry_size + field->offset;
}
