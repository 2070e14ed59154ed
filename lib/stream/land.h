/* Terrain and the parcel overlay, sent as state: a piece that changes or is lost goes out as it is
 * by then, and only one version of a piece is in flight at a time.
 *
 * The pieces are numbered: first the terrain patches, row by row, then the overlay's chunks. */
#pragma once

#include "circuit/circuit.h"

#include <lludp/host.h>

/* What a region's viewers share. */
struct land {
    const lludp_host *host;
    unsigned side; /* in patches */
    uint32_t patch_count, piece_count;
    struct encoded_patch **patches; /* NULL until needed */
};

bool land_init(struct land *land, const lludp_host *host, uint32_t region_size_m);
void land_forget_patch(struct land *land, uint32_t patch);
void land_forget_patches(struct land *land);
void land_free(struct land *land);

struct land_view {
    struct land *land;
    struct circuit *circuit;
    const lludp_client *client;
    uint8_t *states; /* by piece; NULL until the view starts */
    struct ring fresh, lost;
};

/* Everything is owed, the nearest patches first. */
void land_view_start(struct land_view *view, lludp_vec3 position);
void land_view_free(struct land_view *view);
void land_view_owe(struct land_view *view, uint32_t piece);

/* The categories, of Land and Resend, in which something waits. */
unsigned land_view_waiting(const struct land_view *view);

/* One datagram. */
void land_view_send(struct land_view *view, lludp_category category);
