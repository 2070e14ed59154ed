/* Packet 0 is the header, and nothing follows until it is acknowledged: a viewer cancels an image
 * whose packet overtakes the header, or whose header comes twice.
 *
 * A viewer does not look for the codestream's layers. It works out a number of bytes for a discard
 * level, and decodes nothing until it has them all, so that number is where sending stops. */
#include "stream/images.h"

#include "base/arithmetic.h"
#include "circuit/sequence.h"

#include <stdlib.h>

enum { CODEC_JPEG_2000 = 2, TYPE_BAKED = 1, COARSEST_LEVEL = 5, FIRST_CAPACITY = 8 };

enum { IMAGE_MAX_BYTES = IMAGE_HEADER_BYTES + (UINT16_MAX - 1) * IMAGE_PACKET_BYTES };

enum supply { NOT_ASKED, ASKED, HELD };

struct image {
    lludp_uuid id;
    lludp_content content;
    lludp_time_ms asked_at;
    float priority;
    uint32_t request_sequence, header_sequence;
    uint32_t first_packet, next_packet;
    enum supply supply;
    uint8_t level;
    bool header_in_flight;
    /* Sent or cancelled. It stays listed while the host's answer or the header's ack is due. */
    bool is_over;
};

static uint32_t packets_for(size_t size)
{
    size_t rest = size > IMAGE_HEADER_BYTES ? size - IMAGE_HEADER_BYTES : 0;
    return (uint32_t)(1 + (rest + IMAGE_PACKET_BYTES - 1) / IMAGE_PACKET_BYTES);
}

/* Firestorm's estimate, or a quarter of the image for each level if that is more. */
static size_t bytes_for_level(size_t size, unsigned level)
{
    enum { LAYER_BYTES = 2048 };
    size_t layers = 1 + (((size_t)1 << 2 * (COARSEST_LEVEL - level)) - 1) / 3;
    return least(size, greatest(IMAGE_HEADER_BYTES + layers * LAYER_BYTES, size >> 2 * level));
}

/* One past the last packet to send. */
static uint32_t end_packet(const struct image *image)
{
    size_t size = image->content.bytes.size;
    /* This is how a viewer asks for an image's dimensions. */
    if (image->level == COARSEST_LEVEL && image->first_packet == 0)
        return 1;
    uint32_t end = packets_for(bytes_for_level(size, image->level));
    /* One that still asks when it has all that has another estimate, and gets everything. */
    return image->first_packet < end ? end : packets_for(size);
}

static struct image *find(const struct images *images, lludp_uuid id)
{
    for (uint32_t i = 0; i < images->count; i++) {
        if (lludp_uuid_equal(images->list[i].id, id))
            return &images->list[i];
    }
    return NULL;
}

static void take_out(struct images *images, struct image *image)
{
    images->count--;
    memmove(image, image + 1, (size_t)(images->list + images->count - image) * sizeof *image);
}

/* After those of equal priority. */
static void put_in(struct images *images, const struct image *image)
{
    uint32_t at = images->count;
    while (at > 0 && images->list[at - 1].priority < image->priority)
        at--;
    memmove(images->list + at + 1, images->list + at, (images->count++ - at) * sizeof *image);
    images->list[at] = *image;
}

static bool make_room(struct images *images, float priority)
{
    if (images->count == LLUDP_IMAGES_MAX) {
        struct image *last = &images->list[images->count - 1];
        while (last->supply == ASKED)
            last--;
        if (last->priority >= priority)
            return false;
        content_release(&last->content);
        take_out(images, last);
    } else if (images->count == images->capacity) {
        uint32_t capacity = images->capacity ? 2 * images->capacity : FIRST_CAPACITY;
        struct image *list = realloc(images->list, capacity * sizeof *list);
        if (!list)
            return false;
        images->list = list;
        images->capacity = capacity;
    }
    return true;
}

static bool awaits_header_ack(const struct images *images, const struct image *image)
{
    return image->header_in_flight &&
           unacked_contains(&images->circuit->unacked, image->header_sequence);
}

void images_request(struct images *images, const lludp_request_image_request_image *request,
                    uint32_t sequence)
{
    struct image *known = find(images, request->image);
    if (known && sequence_is_after(known->request_sequence, sequence))
        return;
    if (request->discard_level == -1 && request->download_priority == 0) {
        if (known) {
            known->is_over = true;
            known->request_sequence = sequence;
        }
        return;
    }
    struct image image = known ? *known : (struct image){.id = request->image, .is_over = true};
    image.priority = clamp(request->download_priority, 0, 1e30F);
    image.priority *= request->type == TYPE_BAKED ? 2 : 1;
    if (known)
        take_out(images, known);
    else if (!make_room(images, image.priority))
        return;

    /* A viewer that asks for less on the way still waits for the bytes of its first request. */
    unsigned level = request->discard_level < 0 ? COARSEST_LEVEL : (unsigned)request->discard_level;
    image.level = (uint8_t)least(level, image.is_over ? COARSEST_LEVEL : image.level);
    image.request_sequence = sequence;
    image.first_packet = request->packet;
    image.next_packet = (uint32_t)greatest(request->packet, awaits_header_ack(images, &image));
    image.is_over = image.supply == HELD && image.next_packet >= end_packet(&image);
    put_in(images, &image);
}

/* Returns how many of those that remain await the host. */
static unsigned drop_finished(struct images *images)
{
    lludp_time_ms now = images->circuit->uplink->now;
    unsigned unanswered = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < images->count; i++) {
        struct image *image = &images->list[i];
        image->header_in_flight = awaits_header_ack(images, image);
        bool goes = image->supply == ASKED ? now - image->asked_at >= LLUDP_TRANSFER_TIMEOUT_MS
                                           : image->is_over && !image->header_in_flight;
        if (goes) {
            content_release(&image->content);
        } else {
            unanswered += image->supply == ASKED;
            images->list[kept++] = *image;
        }
    }
    images->count = kept;
    return unanswered;
}

size_t images_review(struct images *images, lludp_uuid wanted[IMAGES_AT_HAND])
{
    lludp_time_ms now = images->circuit->uplink->now;
    unsigned unanswered = drop_finished(images);
    size_t wanted_count = 0, places = 0, bytes = 0;
    for (uint32_t i = 0; i < images->count; i++) {
        struct image *image = &images->list[i];
        if (image->supply == NOT_ASKED && !image->is_over && places < IMAGES_AT_HAND &&
            bytes < IMAGE_BYTES_AT_HAND && unanswered + wanted_count < IMAGES_UNANSWERED_MAX) {
            image->supply = ASKED;
            image->asked_at = now;
            wanted[wanted_count++] = image->id;
        } else if (image->supply == HELD &&
                   (places / 2 >= IMAGES_AT_HAND || bytes / 2 >= IMAGE_BYTES_AT_HAND)) {
            content_release(&image->content);
            image->supply = NOT_ASKED;
        }
        places += image->supply == HELD ||
                  (image->supply == ASKED && now - image->asked_at < IMAGE_SLOW_MS);
        bytes += image->content.bytes.size;
    }
    if (images->count == 0)
        images_free(images);
    return wanted_count;
}

lludp_status images_supply(struct images *images, lludp_uuid id, lludp_content content)
{
    struct image *image = find(images, id);
    if (!image || image->supply != ASKED) {
        content_release(&content);
        return LLUDP_NOT_FOUND;
    }
    image->supply = HELD;
    image->content = content;
    if (image->is_over)
        return LLUDP_NOT_FOUND;
    if (content.bytes.size == 0 || content.bytes.size > IMAGE_MAX_BYTES) {
        bulk_queue(images->circuit, LLUDP_MESSAGE_IMAGE_NOT_IN_DATABASE,
                   &(lludp_image_not_in_database){id});
        content_release(&image->content);
        take_out(images, image);
    } else {
        image->is_over = image->next_packet >= end_packet(image);
    }
    return LLUDP_OK;
}

static struct image *first_ready(const struct images *images)
{
    for (uint32_t i = 0; i < images->count; i++) {
        struct image *image = &images->list[i];
        if (image->supply == HELD && !image->is_over && !awaits_header_ack(images, image))
            return image;
    }
    return NULL;
}

bool images_waiting(const struct images *images)
{
    return bulk_has_room(images->circuit) && first_ready(images);
}

void images_send(struct images *images)
{
    struct image *image = first_ready(images);
    const lludp_content *content = &image->content;
    if (image->next_packet == 0) {
        const lludp_image_data header = {
            .id = image->id,
            .codec = CODEC_JPEG_2000,
            .size = (uint32_t)content->bytes.size,
            .packets = (uint16_t)packets_for(content->bytes.size),
            .data = content_piece(content, 0, IMAGE_HEADER_BYTES),
        };
        image->header_sequence = bulk_send(images->circuit, LLUDP_MESSAGE_IMAGE_DATA, &header);
        image->header_in_flight = true;
    } else {
        size_t offset = IMAGE_HEADER_BYTES + (size_t)(image->next_packet - 1) * IMAGE_PACKET_BYTES;
        const lludp_image_packet packet = {image->id, (uint16_t)image->next_packet,
                                           content_piece(content, offset, IMAGE_PACKET_BYTES)};
        bulk_send(images->circuit, LLUDP_MESSAGE_IMAGE_PACKET, &packet);
    }
    image->is_over = ++image->next_packet >= end_packet(image);
}

void images_free(struct images *images)
{
    for (uint32_t i = 0; i < images->count; i++)
        content_release(&images->list[i].content);
    free(images->list);
    *images = (struct images){.circuit = images->circuit};
}
