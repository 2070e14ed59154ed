#include "load/viewer.h"

#define UPDATE_PERIOD MILLISECONDS(100)
#define PING_PERIOD SECONDS(5)
#define CIRCLING_PING_PERIOD MILLISECONDS(10)
#define SILENCE_LIMIT SECONDS(100)
#define DRAW_DISTANCE_M 256.0F
#define CAMERA_BEHIND_M 3.0F

enum { CONTROL_FORWARD = 1 << 0 };
enum { WANTS_ALL_CACHEABLE = 1 << 0, CACHE_IS_EMPTY = 1 << 1, ACCEPTS_OWN_APPEARANCE = 1 << 2 };

bool viewer_is_open(const struct viewer *viewer)
{
    return viewer->stage != VIEWER_OUTSIDE && viewer->stage != VIEWER_GONE;
}

void viewer_send(struct viewer *viewer, lludp_message_number number, const void *message)
{
    if (viewer_is_open(viewer))
        circuit_send(&viewer->circuit, LLUDP_PACKET_RELIABLE, number, message);
}

static void send_throttle(struct viewer *viewer)
{
    static const double shares[LLUDP_THROTTLE_CATEGORIES] = {0.10, 0.10, 0.02, 0.02,
                                                             0.31, 0.31, 0.14};
    uint8_t rates[LLUDP_THROTTLE_CATEGORIES * sizeof(float)];
    lludp_writer writer = lludp_writer_of(rates, sizeof rates);
    for (int category = 0; category < LLUDP_THROTTLE_CATEGORIES; category++)
        lludp_write_f32(&writer, (float)(shares[category] * viewer->options->throttle_kbit * 1000));
    const struct session *session = &viewer->session;
    viewer_send(viewer, LLUDP_MESSAGE_AGENT_THROTTLE,
                &(lludp_agent_throttle){session->agent_id, session->session_id,
                                        session->circuit_code, 0, lludp_written(&writer)});
}

void viewer_send_update(struct viewer *viewer, time_us now)
{
    const struct walker *walker = &viewer->findings->crowd.walkers[viewer->number];
    lludp_vec3 at = walker_position(walker, now);
    lludp_vec3 forward = {cosf(walker->heading), sinf(walker->heading), 0};
    lludp_quat rotation = {0, 0, sinf(walker->heading / 2), cosf(walker->heading / 2)};
    lludp_agent_update update = {
        .agent_id = viewer->session.agent_id,
        .session_id = viewer->session.session_id,
        .body_rotation = rotation,
        .head_rotation = rotation,
        .camera_center = {at.x - CAMERA_BEHIND_M * forward.x, at.y - CAMERA_BEHIND_M * forward.y,
                          at.z + 1},
        .camera_at_axis = forward,
        .camera_left_axis = {-forward.y, forward.x, 0},
        .camera_up_axis = {0, 0, 1},
        .far = DRAW_DISTANCE_M,
        .control_flags = walker->walking ? CONTROL_FORWARD : 0,
    };
    circuit_send(&viewer->circuit, 0, LLUDP_MESSAGE_AGENT_UPDATE, &update);
    /* Keeping the beat, where it can, stops late frames from lowering the rate. */
    bool on_beat = now >= viewer->next_update && now < viewer->next_update + UPDATE_PERIOD;
    viewer->next_update = (on_beat ? viewer->next_update : now) + UPDATE_PERIOD;
}

static bool is_circling(const struct viewer *viewer)
{
    return viewer->findings->crowd.walkers[viewer->number].gait == GAIT_CIRCLE;
}

void viewer_send_ping(struct viewer *viewer, time_us now)
{
    viewer->pings_sent[++viewer->ping_id] = now;
    viewer->next_ping = now + (is_circling(viewer) ? CIRCLING_PING_PERIOD : PING_PERIOD);
    lludp_start_ping_check ping = {viewer->ping_id, circuit_oldest_unacked(&viewer->circuit)};
    circuit_send(&viewer->circuit, 0, LLUDP_MESSAGE_START_PING_CHECK, &ping);
}

void viewer_say(struct viewer *viewer, const char *text)
{
    viewer_send(viewer, LLUDP_MESSAGE_CHAT_FROM_VIEWER,
                &(lludp_chat_from_viewer){viewer->session.agent_id, viewer->session.session_id,
                                          text, CHAT_SAY, 0});
}

static void on_handshake(struct viewer *viewer, const void *message, time_us now)
{
    (void)now;
    const lludp_region_handshake *handshake = message;
    struct scene *scene = &viewer->findings->scene;
    if (viewer->cache == CACHE_FILL)
        scene->cache_id = handshake->cache_id;
    else if (!lludp_uuid_equal(scene->cache_id, handshake->cache_id))
        viewer->cache = CACHE_NONE;
    uint32_t flags = WANTS_ALL_CACHEABLE | ACCEPTS_OWN_APPEARANCE |
                     (viewer->cache == CACHE_WARM ? 0 : CACHE_IS_EMPTY);
    viewer_send(viewer, LLUDP_MESSAGE_REGION_HANDSHAKE_REPLY,
                &(lludp_region_handshake_reply){viewer->session.agent_id,
                                                viewer->session.session_id, flags});
}

static void on_movement_complete(struct viewer *viewer, const void *message, time_us now)
{
    if (viewer->stage >= VIEWER_PRESENT || viewer->is_child)
        return;
    viewer->stage = VIEWER_PRESENT;
    viewer->next_ping = now + PING_PERIOD;
    viewer->findings->crowd.walkers[viewer->number].pose.position =
        ((const lludp_agent_movement_complete *)message)->position;
    send_throttle(viewer);
}

static void on_ping(struct viewer *viewer, const void *message, time_us now)
{
    (void)now;
    lludp_complete_ping_check pong = {((const lludp_start_ping_check *)message)->ping_id};
    circuit_send(&viewer->circuit, 0, LLUDP_MESSAGE_COMPLETE_PING_CHECK, &pong);
}

static void on_pong(struct viewer *viewer, const void *message, time_us now)
{
    const lludp_complete_ping_check *pong = message;
    if (is_circling(viewer) && viewer->findings->crowd.measuring)
        histogram_add(&viewer->findings->circling_pings, now - viewer->pings_sent[pong->ping_id]);
}

static void on_chat(struct viewer *viewer, const void *message, time_us now)
{
    const lludp_chat_from_simulator *chat = message;
    chat_hear(&viewer->findings->chat, viewer->number, chat->message, now);
}

static const struct handler {
    lludp_message_number number;
    void (*handle)(struct viewer *viewer, const void *message, time_us now);
} handlers[] = {
    {LLUDP_MESSAGE_CHAT_FROM_SIMULATOR, on_chat},
    {LLUDP_MESSAGE_START_PING_CHECK, on_ping},
    {LLUDP_MESSAGE_COMPLETE_PING_CHECK, on_pong},
    {LLUDP_MESSAGE_REGION_HANDSHAKE, on_handshake},
    {LLUDP_MESSAGE_AGENT_MOVEMENT_COMPLETE, on_movement_complete},
};

static bool is_farewell(lludp_message_number number)
{
    return number == LLUDP_MESSAGE_LOGOUT_REPLY || number == LLUDP_MESSAGE_KICK_USER ||
           number == LLUDP_MESSAGE_DISABLE_SIMULATOR;
}

static void handle(const struct arrival *arrival, void *context)
{
    struct viewer *viewer = context;
    lludp_message_number number = arrival->packet.number;
    viewer->last_heard = arrival->time;
    if (number == LLUDP_MESSAGE_AVATAR_ANIMATION) {
        viewer->findings->animation_messages++;
        return;
    }
    if (viewer->on_message)
        viewer->on_message(viewer, arrival);
    else if (viewer_take_objects(viewer, arrival))
        return;
    viewer->dismissed |= is_farewell(number);
    for (size_t i = 0; i < sizeof handlers / sizeof handlers[0]; i++) {
        const void *message = handlers[i].number == number
                                  ? circuit_decode(&viewer->circuit, &arrival->packet)
                                  : NULL;
        if (message)
            handlers[i].handle(viewer, message, arrival->time);
    }
}

static void announce(struct viewer *viewer)
{
    const struct session *session = &viewer->session;
    viewer->stage = VIEWER_CONNECTING;
    viewer_send(
        viewer, LLUDP_MESSAGE_USE_CIRCUIT_CODE,
        &(lludp_use_circuit_code){session->circuit_code, session->session_id, session->agent_id});
}

void viewer_connect(struct viewer *viewer)
{
    const struct options *options = viewer->options;
    const struct session *session = &viewer->session;
    struct link_conditions conditions = {.loss = options->loss_percent / 100,
                                         .delay = MILLISECONDS(options->round_trip_ms / 2),
                                         .coalescing = !options->no_gro};
    circuit_open(&viewer->circuit, session->region, conditions, handle, viewer);
    viewer->findings->crowd.agent_ids[viewer->number] = session->agent_id;
    viewer->connected = viewer->last_heard = clock_us();
    announce(viewer);
}

void viewer_become_child(struct viewer *viewer)
{
    viewer->is_child = true;
    if (viewer_is_open(viewer))
        viewer->stage = VIEWER_LOOKING;
}

void viewer_become_root(struct viewer *viewer)
{
    viewer->is_child = false;
    if (viewer->stage != VIEWER_CONNECTING)
        announce(viewer);
}

void viewer_run(struct viewer *viewer, time_us wall_clock_lead)
{
    if (!viewer_is_open(viewer))
        return;
    struct session *session = &viewer->session;
    time_us now = clock_us();
    /* Sending comes first, so that the acks which an update carries have waited for it. */
    if (viewer->stage == VIEWER_PRESENT) {
        if (crowd_steer(&viewer->findings->crowd, viewer->number, now) ||
            now >= viewer->next_update)
            viewer_send_update(viewer, now);
    }
    if ((viewer->stage == VIEWER_PRESENT || viewer->stage == VIEWER_LOOKING) &&
        now >= viewer->next_ping)
        viewer_send_ping(viewer, now);
    circuit_run(&viewer->circuit, now, wall_clock_lead);
    session_run(session, now);

    if (viewer->dismissed || now - viewer->last_heard > SILENCE_LIMIT) {
        viewer->dropped = viewer->stage != VIEWER_LEAVING;
        viewer_close(viewer);
    } else if (viewer->stage == VIEWER_CONNECTING && !viewer->circuit.unacked) {
        viewer->stage = viewer->is_child ? VIEWER_LOOKING : VIEWER_ENTERING;
        if (!viewer->is_child)
            viewer_send(viewer, LLUDP_MESSAGE_COMPLETE_AGENT_MOVEMENT,
                        &(lludp_complete_agent_movement){session->agent_id, session->session_id,
                                                         session->circuit_code});
    }
}

void viewer_log_out(struct viewer *viewer)
{
    if (viewer->stage != VIEWER_PRESENT) {
        viewer_close(viewer);
        return;
    }
    viewer->stage = VIEWER_LEAVING;
    viewer_send(viewer, LLUDP_MESSAGE_LOGOUT_REQUEST,
                &(lludp_logout_request){viewer->session.agent_id, viewer->session.session_id});
}

void viewer_close(struct viewer *viewer)
{
    if (viewer_is_open(viewer)) {
        viewer->kernel_drops = link_kernel_drops(&viewer->circuit.link);
        circuit_close(&viewer->circuit);
    }
    session_end(&viewer->session);
    viewer->stage = VIEWER_GONE;
}
