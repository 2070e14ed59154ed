#include "stream/land.h"

#include "base/arithmetic.h"
#include "wire/terrain_patch.h"

#include <stdlib.h>

enum { PIECE_OWED = 1, PIECE_IN_FLIGHT = 2 };

enum {
    STANDARD_SIDE = 256 / LLUDP_PATCH_SIDE,
    CELLS_PER_PATCH = 16,
    LAYER_DATA_OVERHEAD = LLUDP_HEADER_SIZE + 4,
    PATCHES_PER_DATAGRAM = 128,
};

struct encoded_patch {
    size_t bit_count;
    uint8_t bits[];
};

bool land_init(struct land *land, const lludp_host *host, uint32_t region_size_m)
{
    land->host = host;
    land->side = region_size_m / LLUDP_PATCH_SIDE;
    land->patch_count = land->side * land->side;
    land->piece_count =
        land->patch_count + land->patch_count * CELLS_PER_PATCH / LLUDP_OVERLAY_CELLS;
    land->patches = calloc(land->patch_count, sizeof(struct encoded_patch *));
    return land->patches;
}

void land_forget_patch(struct land *land, uint32_t patch)
{
    free(land->patches[patch]);
    land->patches[patch] = NULL;
}

void land_forget_patches(struct land *land)
{
    for (uint32_t patch = 0; land->patches && patch < land->patch_count; patch++)
        land_forget_patch(land, patch);
}

void land_free(struct land *land)
{
    land_forget_patches(land);
    free(land->patches);
}

static const struct encoded_patch *encoded(struct land *land, uint32_t patch)
{
    if (land->patches[patch])
        return land->patches[patch];
    unsigned x = patch % land->side, y = patch / land->side;
    float heights[LLUDP_PATCH_SAMPLES] = {0};
    land->host->terrain_patch(x, y, heights, land->host->context);
    uint8_t bits[TERRAIN_PATCH_MAX_BYTES];
    size_t bit_count = terrain_patch_encode(heights, x, y, land->side > STANDARD_SIDE, bits);
    size_t size = (bit_count + 7) / 8;
    struct encoded_patch *result = malloc(sizeof *result + size);
    if (result) {
        result->bit_count = bit_count;
        memcpy(result->bits, bits, size);
    }
    return land->patches[patch] = result;
}

static void enqueue(struct land_view *view, struct ring *queue, uint32_t piece)
{
    view->circuit->out_of_memory |= !ring_push(queue, piece);
}

void land_view_owe(struct land_view *view, uint32_t piece)
{
    const lludp_host *host = view->land->host;
    bool provided = piece < view->land->patch_count ? host->terrain_patch != NULL
                                                    : host->parcel_overlay != NULL;
    if (!view->states || !provided)
        return;
    if (view->states[piece] == 0)
        enqueue(view, &view->fresh, piece);
    view->states[piece] |= PIECE_OWED;
}

static void owe_patch(struct land_view *view, int x, int y)
{
    int side = (int)view->land->side;
    if (x >= 0 && x < side && y >= 0 && y < side)
        land_view_owe(view, (uint32_t)(y * side + x));
}

void land_view_start(struct land_view *view, lludp_vec3 position)
{
    const struct land *land = view->land;
    view->states = calloc(land->piece_count, sizeof *view->states);
    view->circuit->out_of_memory |= !view->states;
    int x = (int)clamp(position.x / LLUDP_PATCH_SIDE, 0, (float)land->side - 1);
    int y = (int)clamp(position.y / LLUDP_PATCH_SIDE, 0, (float)land->side - 1);
    for (int distance = 0; distance < (int)land->side; distance++) {
        for (int along = -distance; along <= distance; along++) {
            owe_patch(view, x + along, y - distance);
            owe_patch(view, x + along, y + distance);
            owe_patch(view, x - distance, y + along);
            owe_patch(view, x + distance, y + along);
        }
    }
    for (uint32_t piece = land->patch_count; piece < land->piece_count; piece++)
        land_view_owe(view, piece);
}

void land_view_free(struct land_view *view)
{
    free(view->states);
    ring_free(&view->fresh);
    ring_free(&view->lost);
    *view = (struct land_view){0};
}

unsigned land_view_waiting(const struct land_view *view)
{
    return (view->fresh.count ? category_bit(LLUDP_CATEGORY_LAND) : 0) |
           (view->lost.count ? category_bit(LLUDP_CATEGORY_RESEND) : 0);
}

static void on_outcome(void *context, lludp_bytes notes, bool delivered)
{
    struct land_view *view = context;
    for (size_t i = 0; i < note_count(notes); i++) {
        uint32_t piece = note_at(notes, i);
        bool owed = !delivered || view->states[piece] & PIECE_OWED;
        view->states[piece] = owed ? PIECE_OWED : 0;
        if (owed)
            enqueue(view, delivered ? &view->fresh : &view->lost, piece);
    }
}

static uint32_t take(struct land_view *view, struct ring *queue)
{
    uint32_t piece = ring_pop(queue);
    view->states[piece] = PIECE_IN_FLIGHT;
    ring_trim(queue);
    return piece;
}

static void send_patches(struct land_view *view, struct ring *queue, lludp_category category)
{
    struct land *land = view->land;
    uint8_t type = land->side > STANDARD_SIDE ? TERRAIN_LAYER_LARGE_LAND : TERRAIN_LAYER_LAND;
    uint8_t buffer[LLUDP_DATAGRAM_FILL - LAYER_DATA_OVERHEAD];
    struct terrain_layer layer;
    terrain_layer_begin(&layer, buffer, sizeof buffer, type);
    uint32_t notes[PATCHES_PER_DATAGRAM];
    size_t count = 0;
    while (count < PATCHES_PER_DATAGRAM && queue->count && ring_at(queue, 0) < land->patch_count) {
        const struct encoded_patch *patch = encoded(land, ring_at(queue, 0));
        view->circuit->out_of_memory |= !patch;
        if (!patch || !terrain_layer_add(&layer, patch->bits, patch->bit_count))
            break;
        notes[count++] = take(view, queue);
    }
    const lludp_layer_data message = {.type = type, .data = terrain_layer_end(&layer)};
    circuit_send_state_message(view->circuit, category, LLUDP_MESSAGE_LAYER_DATA, &message,
                               (struct outcome){on_outcome, view, notes_of(notes, count)});
}

static void send_overlay(struct land_view *view, struct ring *queue, lludp_category category)
{
    const struct land *land = view->land;
    uint32_t piece = take(view, queue);
    unsigned chunk = piece - land->patch_count;
    uint8_t cells[LLUDP_OVERLAY_CELLS] = {0};
    land->host->parcel_overlay(view->client, chunk, cells, land->host->context);
    const lludp_parcel_overlay message = {.sequence_id = (int32_t)chunk,
                                          .data = {cells, sizeof cells}};
    circuit_send_state_message(view->circuit, category, LLUDP_MESSAGE_PARCEL_OVERLAY, &message,
                               (struct outcome){on_outcome, view, notes_of(&piece, 1)});
}

void land_view_send(struct land_view *view, lludp_category category)
{
    struct ring *queue = category == LLUDP_CATEGORY_RESEND ? &view->lost : &view->fresh;
    if (ring_at(queue, 0) < view->land->patch_count)
        send_patches(view, queue, category);
    else
        send_overlay(view, queue, category);
}
