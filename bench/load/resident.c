#include "load/resident.h"

#include <stdio.h>
#include <stdlib.h>

#include <lludp/entity.h>

#define PATIENCE SECONDS(60) /* for a login or a teleport */
#define LOGOUT_LIMIT SECONDS(10)
#define VANISHING_CHANCE 0.1
#define HANDLE(x, y) ((uint64_t)(x)*256 << 32 | (uint64_t)(y)*256)

enum { DESTINATION_TRASH = 6, UPDATE_ROOT_POSITION = 1 | 8 };
enum { PATH_LINE = 16, PROFILE_SQUARE = 1, UNTAPERED = 100 };

/* bench/soak.py makes these. The first two are neighbours. */
static const struct {
    const char *name;
    uint64_t handle;
} REGIONS[SOAK_REGION_COUNT] = {
    {"Welcome", HANDLE(1000, 1000)}, {"Next", HANDLE(1001, 1000)}, {"Far", HANDLE(1100, 1000)}};

enum { WELCOME = 0, FAR = 2 };

static time_us within(double low_s, double high_s)
{
    return SECONDS(low_s + (high_s - low_s) * drand48());
}

static struct viewer *viewer_in(const struct resident *resident, unsigned region)
{
    return &resident->fleet->viewers[resident->number * SOAK_REGION_COUNT + region];
}

static struct viewer *root_of(const struct resident *resident)
{
    return viewer_in(resident, resident->region);
}

static void enter_stage(struct resident *resident, unsigned stage)
{
    resident->stage = stage;
    resident->stage_began = clock_us();
    resident->next_deed = resident->stage_began + within(2, 8);
}

static void go_away(struct resident *resident)
{
    for (unsigned region = 0; region < SOAK_REGION_COUNT; region++)
        viewer_close(viewer_in(resident, region));
    enter_stage(resident, RESIDENT_AWAY);
}

static void fail(struct resident *resident, uint64_t *count, const char *what)
{
    fprintf(stderr, "skerry-load: client %u, in %s: %s\n", resident->number,
            REGIONS[resident->region].name, what);
    ++*count;
    go_away(resident);
}

static void note_prim(struct resident *resident, uint32_t id, uint32_t flags)
{
    for (unsigned i = 0; i < resident->prim_count; i++) {
        if (resident->prims[i] == id)
            return;
    }
    if ((flags & LLUDP_OBJECT_YOURS) && resident->prim_count < RESIDENT_MAX_PRIMS)
        resident->prims[resident->prim_count++] = id;
}

static void note_prims(struct resident *resident, const lludp_packet *packet)
{
    struct circuit *circuit = &root_of(resident)->circuit;
    if (packet->number == LLUDP_MESSAGE_OBJECT_UPDATE) {
        const lludp_object_update *update = circuit_decode(circuit, packet);
        for (size_t i = 0; update && i < update->object_data_count; i++) {
            if (update->object_data[i].p_code == LLUDP_PCODE_PRIM)
                note_prim(resident, update->object_data[i].id, update->object_data[i].update_flags);
        }
    } else if (packet->number == LLUDP_MESSAGE_OBJECT_UPDATE_COMPRESSED) {
        const lludp_object_update_compressed *update = circuit_decode(circuit, packet);
        for (size_t i = 0; update && i < update->object_data_count; i++) {
            lludp_reader reader = lludp_reader_of(update->object_data[i].data);
            lludp_read_uuid(&reader);
            note_prim(resident, lludp_read_u32(&reader), update->object_data[i].update_flags);
        }
    }
}

static void on_message(struct viewer *viewer, const struct arrival *arrival)
{
    struct resident *resident = viewer->owner;
    if (viewer != root_of(resident))
        return;
    note_prims(resident, &arrival->packet);
    if (resident->stage != RESIDENT_TELEPORTING)
        return;
    if (arrival->packet.number == LLUDP_MESSAGE_TELEPORT_LOCAL) {
        resident->deeds->local_teleports++;
        enter_stage(resident, RESIDENT_HERE);
    } else if (arrival->packet.number == LLUDP_MESSAGE_TELEPORT_FAILED) {
        const lludp_teleport_failed *failure = circuit_decode(&viewer->circuit, &arrival->packet);
        fprintf(stderr, "skerry-load: a teleport failed: %s\n", failure ? failure->reason : "");
        resident->deeds->failed_teleports++;
        enter_stage(resident, RESIDENT_HERE);
    }
}

static session_listener on_event;

static void reset_viewer(struct resident *resident, struct viewer *viewer)
{
    viewer_close(viewer);
    *viewer = (struct viewer){.number = viewer->number,
                              .options = viewer->options,
                              .findings = viewer->findings,
                              .on_message = on_message,
                              .owner = resident};
}

static void open_circuit(struct resident *resident, struct viewer *viewer, uint16_t port)
{
    const struct session *root = &root_of(resident)->session;
    reset_viewer(resident, viewer);
    session_extend(&viewer->session, root, port);
    viewer->is_child = true;
    viewer_connect(viewer);
}

/* Events give numbers as big-endian bytes. SOAK_REGION_COUNT for a region that is not ours. */
static unsigned region_named(const lludp_llsd *handle)
{
    lludp_reader reader = lludp_reader_of(lludp_llsd_as_binary(handle));
    uint64_t value = (uint64_t)lludp_read_u32_big_endian(&reader) << 32;
    value |= lludp_read_u32_big_endian(&reader);
    unsigned region = 0;
    while (region < SOAK_REGION_COUNT && REGIONS[region].handle != value)
        region++;
    return region;
}

static void look_into(struct resident *resident, const lludp_llsd *info)
{
    const unsigned region = region_named(lludp_llsd_get(info, "Handle"));
    if (region == SOAK_REGION_COUNT || region == resident->region)
        return;
    struct viewer *viewer = viewer_in(resident, region);
    if (viewer_is_open(viewer))
        return;
    open_circuit(resident, viewer, (uint16_t)lludp_llsd_as_integer(lludp_llsd_get(info, "Port")));
    resident->deeds->child_circuits++;
}

static void take_seed(struct resident *resident, const lludp_llsd *body)
{
    const char *port = strchr(lludp_llsd_as_string(lludp_llsd_get(body, "sim-ip-and-port")), ':');
    for (unsigned region = 0; port && region < SOAK_REGION_COUNT; region++) {
        struct viewer *viewer = viewer_in(resident, region);
        if (viewer_is_open(viewer) && viewer->session.region.port == strtol(port + 1, NULL, 10))
            session_seed(&viewer->session,
                         lludp_llsd_as_string(lludp_llsd_get(body, "seed-capability")));
    }
}

static void move_to(struct resident *resident, const lludp_llsd *info)
{
    const unsigned region = region_named(lludp_llsd_get(info, "RegionHandle"));
    if (region == SOAK_REGION_COUNT || region == resident->region)
        return;
    struct viewer *viewer = viewer_in(resident, region);
    const char *seed = lludp_llsd_as_string(lludp_llsd_get(info, "SeedCapability"));
    /* Another seed means that the region has begun afresh, and so has its end of the circuit. */
    if (!viewer_is_open(viewer) ||
        (viewer->session.seed_url && strcmp(viewer->session.seed_url, seed) != 0))
        open_circuit(resident, viewer,
                     (uint16_t)lludp_llsd_as_integer(lludp_llsd_get(info, "SimPort")));
    session_seed(&viewer->session, seed);
    viewer_become_child(root_of(resident));
    viewer_become_root(viewer);
    resident->region = region;
    resident->prim_count = 0;
    resident->deeds->region_changes++;
    if (resident->stage != RESIDENT_LEAVING)
        enter_stage(resident, RESIDENT_TELEPORTING);
    resident->awaits_arrival = true;
}

static void on_event(const char *name, const lludp_llsd *body, void *context)
{
    struct resident *resident = context;
    if (strcmp(name, "EnableSimulator") == 0)
        look_into(resident, lludp_llsd_at(lludp_llsd_get(body, "SimulatorInfo"), 0));
    else if (strcmp(name, "EstablishAgentCommunication") == 0)
        take_seed(resident, body);
    else if (strcmp(name, "TeleportFinish") == 0)
        move_to(resident, lludp_llsd_at(lludp_llsd_get(body, "Info"), 0));
    else if (strcmp(name, "CrossedRegion") == 0)
        move_to(resident, lludp_llsd_at(lludp_llsd_get(body, "RegionData"), 0));
}

static void create_prim(struct viewer *viewer)
{
    const lludp_vec3 spot = plaza_spot(PLAZA_RADIUS_M);
    const lludp_object_add box = {.agent_id = viewer->session.agent_id,
                                  .session_id = viewer->session.session_id,
                                  .p_code = LLUDP_PCODE_PRIM,
                                  .path_curve = PATH_LINE,
                                  .profile_curve = PROFILE_SQUARE,
                                  .path_scale_x = UNTAPERED,
                                  .path_scale_y = UNTAPERED,
                                  .bypass_raycast = true,
                                  .ray_start = spot,
                                  .ray_end = spot,
                                  .scale = {0.5F, 0.5F, 0.5F},
                                  .rotation = {0, 0, 0, 1}};
    viewer_send(viewer, LLUDP_MESSAGE_OBJECT_ADD, &box);
}

static void move_prim(struct viewer *viewer, uint32_t id)
{
    uint8_t position[sizeof(lludp_vec3)];
    lludp_writer writer = lludp_writer_of(position, sizeof position);
    lludp_write_vec3(&writer, plaza_spot(PLAZA_RADIUS_M));
    const lludp_multiple_object_update_object_data change = {id, UPDATE_ROOT_POSITION,
                                                             lludp_written(&writer)};
    viewer_send(viewer, LLUDP_MESSAGE_MULTIPLE_OBJECT_UPDATE,
                &(lludp_multiple_object_update){viewer->session.agent_id,
                                                viewer->session.session_id, &change, 1});
}

static void delete_prim(struct viewer *viewer, uint32_t id)
{
    const lludp_de_rez_object request = {.agent_id = viewer->session.agent_id,
                                         .session_id = viewer->session.session_id,
                                         .destination = DESTINATION_TRASH,
                                         .packet_count = 1,
                                         .object_data = &(lludp_de_rez_object_object_data){id},
                                         .object_data_count = 1};
    viewer_send(viewer, LLUDP_MESSAGE_DE_REZ_OBJECT, &request);
}

/* Each keeps about one prim in each region, so that the world does not grow. */
static void build(struct resident *resident)
{
    struct viewer *viewer = root_of(resident);
    if (resident->prim_count == 0) {
        create_prim(viewer);
        resident->deeds->creations++;
    } else if (resident->prim_count == 1 && drand48() < 0.5) {
        move_prim(viewer, resident->prims[0]);
        resident->deeds->moves++;
    } else {
        delete_prim(viewer, resident->prims[--resident->prim_count]);
        resident->deeds->deletions++;
    }
}

static void chat(struct resident *resident)
{
    viewer_say(root_of(resident), "Fine weather today");
    resident->deeds->lines++;
}

static void teleport_to(struct resident *resident, unsigned region)
{
    struct viewer *viewer = root_of(resident);
    const lludp_teleport_location_request request = {viewer->session.agent_id,
                                                     viewer->session.session_id,
                                                     REGIONS[region].handle,
                                                     plaza_spot(PLAZA_RADIUS_M),
                                                     {1, 0, 0}};
    resident->teleport_asked = clock_us();
    viewer_send(viewer, LLUDP_MESSAGE_TELEPORT_LOCATION_REQUEST, &request);
    enter_stage(resident, RESIDENT_TELEPORTING);
}

static void teleport(struct resident *resident)
{
    teleport_to(resident, (unsigned)(lrand48() % SOAK_REGION_COUNT));
}

static void log_in(struct resident *resident)
{
    resident->region = resident->shuttles ? WELCOME : (unsigned)(lrand48() % SOAK_REGION_COUNT);
    resident->prim_count = 0;
    resident->awaits_arrival = true;
    struct viewer *viewer = root_of(resident);
    struct options options = *resident->fleet->options;
    options.region = REGIONS[resident->region].name;
    reset_viewer(resident, viewer);
    session_start(&viewer->session, resident->fleet->http, &options, resident->number,
                  plaza_spot(PLAZA_RADIUS_M));
    viewer->session.on_event = on_event;
    viewer->session.listener = resident;
    resident->departure = clock_us() + within(20, 100);
    enter_stage(resident, RESIDENT_LOGGING_IN);
}

static void await_arrival(struct resident *resident, time_us now)
{
    struct viewer *viewer = root_of(resident);
    struct deeds *deeds = resident->deeds;
    const bool is_login = resident->stage == RESIDENT_LOGGING_IN;
    if (viewer->stage == VIEWER_OUTSIDE && viewer->session.stage == SESSION_READY)
        viewer_connect(viewer);
    if (resident->awaits_arrival && viewer->stage == VIEWER_PRESENT) {
        resident->awaits_arrival = false;
        resident->fleet->findings.crowd.walkers[viewer->number].gait = GAIT_WANDER;
        deeds->logins += is_login;
        if (resident->shuttles && !is_login)
            histogram_add(&deeds->teleport_times, now - resident->teleport_asked);
        enter_stage(resident, RESIDENT_HERE);
    } else if (viewer->session.stage == SESSION_REFUSED || now - resident->stage_began > PATIENCE) {
        fail(resident, is_login ? &deeds->failed_logins : &deeds->failed_teleports,
             is_login ? "never arrived after logging in" : "never arrived after a teleport");
    }
}

static void live(struct resident *resident, time_us now, bool is_closing)
{
    static void (*const DEEDS[])(struct resident *) = {build, build, build, chat, chat, teleport};
    if (root_of(resident)->stage == VIEWER_GONE) {
        fail(resident, &resident->deeds->drops, "was dropped");
    } else if (!is_closing && resident->shuttles) {
        teleport_to(resident, resident->region == WELCOME ? FAR : WELCOME);
    } else if (!is_closing && now >= resident->departure && drand48() < VANISHING_CHANCE) {
        resident->deeds->vanishings++;
        go_away(resident);
    } else if (is_closing || now >= resident->departure) {
        viewer_log_out(root_of(resident));
        resident->deeds->logouts++;
        enter_stage(resident, RESIDENT_LEAVING);
    } else if (now >= resident->next_deed) {
        resident->next_deed = now + within(2, 6);
        DEEDS[(size_t)lrand48() % (sizeof DEEDS / sizeof DEEDS[0])](resident);
    }
}

void resident_run(struct resident *resident, time_us now, bool is_closing)
{
    if (resident->stage == RESIDENT_HERE) {
        live(resident, now, is_closing);
    } else if (resident->stage == RESIDENT_AWAY) {
        if (!is_closing && now >= resident->next_deed)
            log_in(resident);
    } else if (resident->stage != RESIDENT_LEAVING) {
        await_arrival(resident, now);
    } else if (!viewer_is_open(root_of(resident)) || now - resident->stage_began > LOGOUT_LIMIT) {
        go_away(resident);
    }
}
