#include "base/permissions.h"

struct permissions permissions_passed_on(struct permissions masks)
{
    const uint32_t given =
        (masks.base & masks.next_owner & (masks.owner | PERMISSION_MODIFY)) | PERMISSION_MOVE;
    return (struct permissions){.base = given, .owner = given, .next_owner = given};
}

uint32_t permissions_next_owner_mask(uint32_t base, uint32_t rights, uint32_t wanted)
{
    if (!(wanted & rights & PERMISSION_COPY))
        wanted |= PERMISSION_TRANSFER;
    return (wanted | PERMISSION_MOVE) & base & (rights | PERMISSION_MOVE);
}

/* Letting others copy is a way to hand a thing on. */
static uint32_t shared_mask(uint32_t rights, uint32_t wanted)
{
    if (!(rights & PERMISSION_TRANSFER))
        wanted &= ~(uint32_t)PERMISSION_COPY;
    return wanted & rights;
}

struct permissions permissions_with_terms(struct permissions masks, uint32_t rights,
                                          struct permissions wanted)
{
    if (wanted.next_owner != masks.next_owner)
        masks.next_owner = permissions_next_owner_mask(masks.base, rights, wanted.next_owner);
    if (wanted.group != masks.group)
        masks.group = shared_mask(rights, wanted.group);
    if (wanted.everyone != masks.everyone)
        masks.everyone = shared_mask(rights, wanted.everyone) & ~(uint32_t)PERMISSION_MODIFY;
    return masks;
}
