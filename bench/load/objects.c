/* Reads the messages about prims and avatars. Terse updates, of which a crowd brings a million a
 * second, are read in place. */
#include "load/viewer.h"

#include <lludp/entity.h>

enum { REGION_DATA_BYTES = 10, COLLISION_PLANE_BYTES = 16, AVATAR_TERSE_BYTES = 60 };
enum { PART_PARENT = 0x20, PART_ANGULAR_VELOCITY = 0x80 };
enum { MISS_ABSENT = 0, MISSES_PER_REQUEST = 200 };
#define VELOCITY_RANGE 128.0F

static float read_quantised(lludp_reader *reader, float range)
{
    return (float)lludp_read_u16(reader) * (2 * range / UINT16_MAX) - range;
}

static void see_avatar(struct viewer *viewer, uint32_t id, const struct pose *pose,
                       const struct arrival *arrival)
{
    viewer->findings->avatar_updates++;
    crowd_see(&viewer->findings->crowd, viewer->number, id, pose,
              (struct stamp){arrival->packet.sequence, arrival->time});
}

static void take_terse_avatar(struct viewer *viewer, lludp_bytes data,
                              const struct arrival *arrival)
{
    lludp_reader reader = lludp_reader_of(data);
    struct pose pose = {0};
    uint32_t id = lludp_read_u32(&reader);
    lludp_read_bytes(&reader, 2 + COLLISION_PLANE_BYTES); /* after the state and the kind */
    pose.position = lludp_read_vec3(&reader);
    pose.velocity.x = read_quantised(&reader, VELOCITY_RANGE);
    pose.velocity.y = read_quantised(&reader, VELOCITY_RANGE);
    lludp_read_bytes(&reader, 6 * sizeof(uint16_t)); /* climb, acceleration, rotation x and y */
    pose.rotation_z = read_quantised(&reader, 1);
    pose.rotation_w = read_quantised(&reader, 1);
    see_avatar(viewer, id, &pose, arrival);
}

static void take_terse(struct viewer *viewer, const struct arrival *arrival)
{
    lludp_reader reader = lludp_reader_of(arrival->packet.body);
    lludp_read_bytes(&reader, REGION_DATA_BYTES);
    for (unsigned count = lludp_read_u8(&reader); count > 0; count--) {
        lludp_bytes data = lludp_read_bytes(&reader, lludp_read_u8(&reader));
        lludp_read_bytes(&reader, lludp_read_u16(&reader));
        if (data.size == AVATAR_TERSE_BYTES)
            take_terse_avatar(viewer, data, arrival);
    }
    viewer->circuit.malformed += reader.failed;
}

static void take_full_block(struct viewer *viewer, const lludp_object_update_object_data *block,
                            const struct arrival *arrival)
{
    lludp_reader reader = lludp_reader_of(block->object_data);
    if (block->p_code == LLUDP_PCODE_AVATAR) {
        struct pose pose;
        lludp_read_bytes(&reader, COLLISION_PLANE_BYTES);
        pose.position = lludp_read_vec3(&reader);
        pose.velocity = lludp_read_vec3(&reader);
        lludp_read_vec3(&reader); /* acceleration */
        lludp_quat rotation = lludp_read_quat(&reader);
        pose.rotation_z = rotation.z;
        pose.rotation_w = rotation.w;
        crowd_introduce(&viewer->findings->crowd, viewer->number, block->id, block->full_id);
        see_avatar(viewer, block->id, &pose, arrival);
    } else {
        struct prim prim = {block->id, block->parent_id, block->crc, lludp_read_vec3(&reader),
                            false};
        scene_describe(&viewer->findings->scene, viewer->number, prim, arrival->time);
    }
    viewer->circuit.malformed += reader.failed;
}

static void take_full(struct viewer *viewer, const struct arrival *arrival)
{
    const lludp_object_update *update = circuit_decode(&viewer->circuit, &arrival->packet);
    for (size_t i = 0; update && i < update->object_data_count; i++)
        take_full_block(viewer, &update->object_data[i], arrival);
}

static void take_compressed_block(struct viewer *viewer, lludp_bytes data, time_us now)
{
    lludp_reader reader = lludp_reader_of(data);
    struct prim prim = {.cached = viewer->cache == CACHE_FILL};
    lludp_read_uuid(&reader);
    prim.id = lludp_read_u32(&reader);
    lludp_read_u16(&reader); /* kind and state */
    prim.crc = lludp_read_u32(&reader);
    lludp_read_u16(&reader);  /* material and click action */
    lludp_read_vec3(&reader); /* scale */
    prim.position = lludp_read_vec3(&reader);
    lludp_read_vec3(&reader); /* rotation */
    uint32_t parts = lludp_read_u32(&reader);
    lludp_read_uuid(&reader); /* owner */
    if (parts & PART_ANGULAR_VELOCITY)
        lludp_read_vec3(&reader);
    if (parts & PART_PARENT)
        prim.parent_id = lludp_read_u32(&reader);

    if (reader.failed)
        viewer->circuit.malformed++;
    else
        scene_describe(&viewer->findings->scene, viewer->number, prim, now);
}

static void take_compressed(struct viewer *viewer, const struct arrival *arrival)
{
    const lludp_object_update_compressed *update =
        circuit_decode(&viewer->circuit, &arrival->packet);
    for (size_t i = 0; update && i < update->object_data_count; i++)
        take_compressed_block(viewer, update->object_data[i].data, arrival->time);
}

static void take_probes(struct viewer *viewer, const struct arrival *arrival)
{
    struct findings *findings = viewer->findings;
    lludp_request_multiple_objects_object_data misses[MISSES_PER_REQUEST];
    lludp_request_multiple_objects request = {viewer->session.agent_id, viewer->session.session_id,
                                              misses, 0};
    const lludp_object_update_cached *probes = circuit_decode(&viewer->circuit, &arrival->packet);
    for (size_t i = 0; probes && i < probes->object_data_count; i++) {
        const lludp_object_update_cached_object_data *probe = &probes->object_data[i];
        if (viewer->cache == CACHE_WARM &&
            scene_probe(&findings->scene, viewer->number, probe->id, probe->crc, arrival->time)) {
            findings->cache_hits++;
        } else {
            findings->cache_misses++;
            misses[request.object_data_count++] =
                (lludp_request_multiple_objects_object_data){MISS_ABSENT, probe->id};
        }
        bool last = i + 1 == probes->object_data_count;
        if (request.object_data_count >= (last ? 1 : MISSES_PER_REQUEST)) {
            circuit_send(&viewer->circuit, LLUDP_PACKET_RELIABLE,
                         LLUDP_MESSAGE_REQUEST_MULTIPLE_OBJECTS, &request);
            request.object_data_count = 0;
        }
    }
}

static void take_kills(struct viewer *viewer, const struct arrival *arrival)
{
    const lludp_kill_object *kills = circuit_decode(&viewer->circuit, &arrival->packet);
    for (size_t i = 0; kills && i < kills->object_data_count; i++) {
        crowd_kill(&viewer->findings->crowd, viewer->number, kills->object_data[i].id);
        scene_kill(&viewer->findings->scene, viewer->number, kills->object_data[i].id);
    }
}

bool viewer_take_objects(struct viewer *viewer, const struct arrival *arrival)
{
    static void (*const takers[])(struct viewer *, const struct arrival *) = {
        [LLUDP_MESSAGE_OBJECT_UPDATE] = take_full,
        [LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED] = take_compressed,
        [LLUDP_MESSAGE_OBJECT_UPDATE_CACHED] = take_probes,
        [LLUDP_MESSAGE_IMPROVED_TERSE_OBJECT_UPDATE] = take_terse,
        [LLUDP_MESSAGE_KILL_OBJECT] = take_kills,
    };
    lludp_message_number number = arrival->packet.number;
    if (number >= sizeof takers / sizeof takers[0] || !takers[number])
        return false;

    bool was_complete = scene_is_complete(&viewer->findings->scene, viewer->number);
    takers[number](viewer, arrival);
    if (!was_complete) {
        viewer->scene_bytes = viewer->circuit.link.bytes;
        viewer->scene_object_bytes += arrival->size;
    }
    return true;
}
