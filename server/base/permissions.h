/* Permission masks, on objects and inventory items alike. */
#pragma once

#include <stdint.h>

enum {
    PERMISSION_TRANSFER = 0x2000,
    PERMISSION_MODIFY = 0x4000,
    PERMISSION_COPY = 0x8000,
    PERMISSION_MOVE = 0x80000,
    PERMISSION_ALL = 0x7FFFFFFF,
};

/* In the flags of an item that holds objects: it has changed hands since its asset was written,
 * even if it is back with the same owner. To the protocol this is "overwrite the owner's mask". */
enum { ITEM_PASSED_ON = 0x20000 };

struct permissions {
    uint32_t base, owner, group, everyone, next_owner;
};

/* What the next owner gets: no more than the last one had, unlocked, and shared with nobody. */
struct permissions permissions_passed_on(struct permissions masks);

/* Takes from `wanted` the masks for the group, everyone and the next owner, within `rights`, which
 * are the owner's. A mask that is merely repeated stays as it is, however it came to be. */
struct permissions permissions_with_terms(struct permissions masks, uint32_t rights,
                                          struct permissions wanted);

/* `wanted`, within the owner's `rights`. A next owner who may not copy may always transfer. */
uint32_t permissions_next_owner_mask(uint32_t base, uint32_t rights, uint32_t wanted);
