/* ObjectImage, DeRezObject and MultipleObjectUpdate. */
#include "lib/sim/sim.h"

enum { IDS_MAX = 2048 };

struct seen {
    unsigned calls;
    uint32_t ids[IDS_MAX];
    size_t count;
    uint8_t destination;
    lludp_object_transform transform;
    int malformed;
};

static void on_image(lludp_client *client, const lludp_object_image *image, void *context)
{
    struct seen *seen = context;
    assert_true(client && image->object_data_count > 0);
    seen->calls++;
    seen->count = image->object_data_count;
    for (size_t i = 0; i < seen->count; i++)
        seen->ids[i] = image->object_data[i].object_local_id;
}

static void on_de_rez(lludp_client *client, const lludp_de_rez_object *de_rez, void *context)
{
    struct seen *seen = context;
    assert_true(client && de_rez->object_data_count <= IDS_MAX);
    seen->calls++;
    seen->destination = de_rez->destination;
    seen->count = de_rez->object_data_count;
    for (size_t i = 0; i < seen->count; i++)
        seen->ids[i] = de_rez->object_data[i].object_local_id;
}

static void on_transform(lludp_client *client, const lludp_object_transform *transform,
                         void *context)
{
    struct seen *seen = context;
    assert_non_null(client);
    seen->calls++;
    seen->transform = *transform;
    seen->malformed += transform->is_malformed && transform->local_id == 77 &&
                       !transform->has_position && !transform->has_rotation &&
                       !transform->has_scale;
}

static struct viewer *start(void **state, struct seen *seen)
{
    struct sim *sim = sim_open(state, NULL);
    lludp_on_object_image(sim->region, on_image, seen);
    lludp_on_de_rez_object(sim->region, on_de_rez, seen);
    lludp_on_object_transform(sim->region, on_transform, seen);
    return sim_join(sim);
}

static void send_now(struct viewer *viewer, const lludp_writer *writer)
{
    viewer_send_payload(viewer, LLUDP_PACKET_RELIABLE, lludp_written(writer));
    sim_run(viewer->sim, DEFAULT_DELAY_MS);
}

/* For the prims from `first` to `last`. A sequence number of 0 means the next. */
static void send_image(struct viewer *viewer, uint32_t sequence, uint32_t first, uint32_t last)
{
    lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_OBJECT_IMAGE);
    lludp_write_u8(&writer, (uint8_t)(last - first + 1));
    for (uint32_t id = first; id <= last; id++) {
        lludp_write_u32(&writer, id);
        lludp_write_zeros(&writer, 3);
    }
    uint32_t next = viewer->circuit.next_sequence;
    viewer->circuit.next_sequence = sequence ? sequence : next++;
    viewer_send_payload(viewer, LLUDP_PACKET_RELIABLE, lludp_written(&writer));
    viewer->circuit.next_sequence = next;
    sim_run(viewer->sim, DEFAULT_DELAY_MS);
}

static void an_overtaken_object_image_is_dropped_prim_by_prim(void **state)
{
    struct seen seen = {0};
    struct viewer *viewer = start(state, &seen);
    uint32_t oldest = viewer->circuit.next_sequence++;
    uint32_t older = viewer->circuit.next_sequence++;
    send_image(viewer, 0, 5, 5);
    send_image(viewer, older, 5, 6);
    assert_int_equal(seen.calls, 2);
    assert_int_equal(seen.count, 1);
    assert_int_equal(seen.ids[0], 6);
    send_image(viewer, oldest, 5, 6);
    assert_int_equal(seen.calls, 2);
    send_image(viewer, 0, 5, 6);
    assert_int_equal(seen.count, 2);
}

static void object_image_order_holds_across_the_wrap(void **state)
{
    struct seen seen = {0};
    struct sim *sim = sim_open(state, NULL);
    lludp_on_object_image(sim->region, on_image, &seen);
    struct viewer *viewer = sim_viewer(sim);
    viewer->circuit.next_sequence = SEQUENCE_LIMIT - 100;
    sim_enter(viewer);
    send_image(viewer, SEQUENCE_LIMIT - 2, 5, 5);
    send_image(viewer, 1, 5, 5);
    assert_int_equal(seen.calls, 2);
    send_image(viewer, SEQUENCE_LIMIT - 1, 5, 5);
    assert_int_equal(seen.calls, 2);
}

static void object_image_order_is_forgotten_after_30_s(void **state)
{
    struct seen seen = {0};
    struct viewer *viewer = start(state, &seen);
    uint32_t oldest = viewer->circuit.next_sequence++;
    uint32_t older = viewer->circuit.next_sequence++;
    send_image(viewer, 0, 5, 5);
    sim_run(viewer->sim, 29000);
    send_image(viewer, oldest, 5, 5);
    assert_int_equal(seen.calls, 1);
    sim_run(viewer->sim, 31000);
    send_image(viewer, older, 5, 5);
    assert_int_equal(seen.calls, 2);
}

static void object_images_for_endless_prims_take_bounded_memory(void **state)
{
    struct seen seen = {0};
    struct viewer *viewer = start(state, &seen);
    size_t heap_before = heap_bytes();
    for (uint32_t i = 0; i < 2000; i++)
        send_image(viewer, 0, 1 + i * 150, 150 + i * 150);
    assert_int_equal(seen.calls, 2000);
    assert_true(heap_bytes() < heap_before + (1 << 20));
}

struct part {
    uint32_t transaction;
    uint8_t count, number;
    uint8_t ids; /* how many; they follow on from 1000 times the part's number */
};

static void send_part(struct viewer *viewer, struct part part)
{
    enum { TAKE = 4 };
    lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_DE_REZ_OBJECT);
    lludp_write_zeros(&writer, sizeof(lludp_uuid));
    lludp_write_u8(&writer, TAKE);
    lludp_write_zeros(&writer, 2 * sizeof(lludp_uuid) - sizeof part.transaction);
    lludp_write_u32(&writer, part.transaction);
    lludp_write_u8(&writer, part.count);
    lludp_write_u8(&writer, part.number);
    lludp_write_u8(&writer, part.ids);
    for (uint32_t i = 0; i < part.ids; i++)
        lludp_write_u32(&writer, part.number * 1000U + i + 1);
    send_now(viewer, &writer);
}

static void a_single_de_rez_passes_whatever_its_packet_number(void **state)
{
    struct seen seen = {0};
    struct viewer *viewer = start(state, &seen);
    send_part(viewer, (struct part){1, 1, 0, 2});
    send_part(viewer, (struct part){2, 1, 1, 2});
    assert_int_equal(seen.calls, 2);
    assert_int_equal(seen.count, 2);
}

static void a_split_de_rez_runs_once_when_all_its_parts_are_in(void **state)
{
    for (uint8_t base = 0; base <= 1; base++) {
        struct seen seen = {0};
        struct viewer *viewer = start(state, &seen);
        send_part(viewer, (struct part){1, 3, base + 2, 7});
        send_part(viewer, (struct part){2, 2, base, 1});
        send_part(viewer, (struct part){1, 3, base, 250});
        send_part(viewer, (struct part){1, 3, base, 250});
        assert_int_equal(seen.calls, 0);
        send_part(viewer, (struct part){1, 3, base + 1, 250});
        assert_int_equal(seen.calls, 1);
        assert_int_equal(seen.destination, 4);
        assert_int_equal(seen.count, 507);
        unsigned per_part[4] = {0};
        for (size_t i = 0; i < seen.count; i++)
            per_part[seen.ids[i] / 1000]++;
        assert_true(per_part[base] == 250 && per_part[base + 1] == 250 && per_part[base + 2] == 7);
        send_part(viewer, (struct part){2, 2, base + 1, 1});
        assert_int_equal(seen.calls, 2);
        assert_int_equal(seen.count, 2);
    }
}

static void unfinished_de_rezzes_are_bounded_and_expire(void **state)
{
    struct seen seen = {0};
    struct viewer *viewer = start(state, &seen);
    size_t heap_before = heap_bytes();
    for (uint32_t i = 0; i < 3000; i++)
        send_part(viewer, (struct part){i / 100 + 10, 255, (uint8_t)(i % 100), 250});
    assert_true(heap_bytes() < heap_before + (2 << 20));
    send_part(viewer, (struct part){1, 2, 0, 1});
    sim_run(viewer->sim, 120000);
    assert_true(heap_bytes() < heap_before + 16384);
    send_part(viewer, (struct part){1, 2, 1, 1});
    assert_int_equal(seen.calls, 0);
    send_part(viewer, (struct part){2, 2, 0, 1});
    send_part(viewer, (struct part){2, 2, 1, 1});
    assert_int_equal(seen.calls, 1);
}

static void write_transform(lludp_writer *writer, uint8_t type, const lludp_vec3 *values,
                            size_t count)
{
    lludp_write_u32(writer, 77);
    lludp_write_u8(writer, type);
    lludp_write_u8(writer, (uint8_t)(count * sizeof *values));
    for (size_t i = 0; i < count; i++)
        lludp_write_vec3(writer, values[i]);
}

static void every_combination_of_transform_bits_is_decoded(void **state)
{
    struct seen seen = {0};
    struct viewer *viewer = start(state, &seen);
    const lludp_vec3 parts[] = {{1, 2, 3}, {0, 0.6F, 0}, {4, 5, 6}};
    for (uint8_t type = 1; type < 32; type++) {
        lludp_vec3 values[3];
        size_t count = 0;
        for (unsigned bit = 0; bit < 3; bit++) {
            if (type >> bit & 1)
                values[count++] = parts[bit];
        }
        if (!count)
            continue;
        lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_MULTIPLE_OBJECT_UPDATE);
        lludp_write_u8(&writer, 1);
        write_transform(&writer, type, values, count);
        send_now(viewer, &writer);
        const lludp_object_transform *got = &seen.transform;
        assert_int_equal(got->local_id, 77);
        assert_int_equal(got->has_position | got->has_rotation << 1 | got->has_scale << 2 |
                             got->whole_linkset << 3 | got->uniform_scale << 4,
                         type);
        assert_true(!got->has_position || got->position.z == 3);
        assert_true(!got->has_rotation || fabsf(got->rotation.w - 0.8F) < 1e-6F);
        assert_true(!got->has_scale || got->scale.x == 4);
    }
    assert_int_equal(seen.calls, 28);
    assert_int_equal(viewer->warnings, 0);
}

static void a_short_or_non_finite_transform_is_marked_and_the_next_block_is_not(void **state)
{
    struct seen seen = {0};
    struct viewer *viewer = start(state, &seen);
    const lludp_vec3 values[] = {{1, 2, 3}, {NAN, 0, 0}, {1, INFINITY, 1}};
    lludp_writer writer = viewer_begin(viewer, LLUDP_MESSAGE_MULTIPLE_OBJECT_UPDATE);
    lludp_write_u8(&writer, 5);
    write_transform(&writer, 5, values, 1);
    write_transform(&writer, 1, values + 1, 1);
    write_transform(&writer, 2, values + 1, 1);
    write_transform(&writer, 4, values + 2, 1);
    write_transform(&writer, 1, values, 1);
    send_now(viewer, &writer);
    assert_int_equal(seen.calls, 5);
    assert_int_equal(seen.malformed, 4);
    assert_int_equal(seen.transform.block_index, 4);
    assert_true(seen.transform.position.x == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(an_overtaken_object_image_is_dropped_prim_by_prim),
        SIM_TEST(object_image_order_holds_across_the_wrap),
        SIM_TEST(object_image_order_is_forgotten_after_30_s),
        SIM_TEST(object_images_for_endless_prims_take_bounded_memory),
        SIM_TEST(a_single_de_rez_passes_whatever_its_packet_number),
        SIM_TEST(a_split_de_rez_runs_once_when_all_its_parts_are_in),
        SIM_TEST(unfinished_de_rezzes_are_bounded_and_expire),
        SIM_TEST(every_combination_of_transform_bits_is_decoded),
        SIM_TEST(a_short_or_non_finite_transform_is_marked_and_the_next_block_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
