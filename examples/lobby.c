/* A lobby on liblludp: a flat island where people walk and chat. Usage: lobby [PORT]
 *
 * Any name logs in, with any password. The library has no HTTP server, and the one here is the
 * least that will do: the region waits while it reads a request, so it listens on loopback only. */
#define _POSIX_C_SOURCE 200809L

#include <lludp/client.h>
#include <lludp/events.h>
#include <lludp/udp.h>
#include <lludp/xmlrpc.h>

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { GUESTS_MAX = 64, BODY_MAX = 32768, STEP_MS = 100, CORNER_M = 256000, GROUND_M = 21 };
enum { CONTROL_FORWARD = 1, CHAT_FROM_AGENT = 1, FOLDER_ROOT = 8, FOLDER_CURRENT_OUTFIT = 46 };
#define WALK_M_PER_S 3.2F

struct guest {
    lludp_client *client; /* NULL while the place is free */
    uint32_t local_id;    /* of its avatar; 0 until it has arrived */
    lludp_motion motion;
};

struct lobby {
    lludp_region *region;
    lludp_udp *udp;
    int listener;
    char url[sizeof "http://127.0.0.1:65535/"];
    uint32_t last_local_id;
    struct guest guests[GUESTS_MAX];
};

static void flat_ground(unsigned x, unsigned y, float heights[LLUDP_PATCH_SAMPLES], void *context)
{
    (void)x, (void)y, (void)context;
    for (size_t i = 0; i < LLUDP_PATCH_SAMPLES; i++)
        heights[i] = GROUND_M;
}

static void describe(void *handle, lludp_entity *avatar, void *context)
{
    (void)context;
    const struct guest *guest = handle;
    const lludp_session *session = lludp_client_session(guest->client);
    avatar->id = session->agent_id;
    avatar->pcode = LLUDP_PCODE_AVATAR;
    avatar->first_name = session->first_name;
    avatar->last_name = session->last_name;
    avatar->motion = guest->motion;
    avatar->scale = (lludp_vec3){0.45F, 0.6F, 1.9F};
}

static void on_arrival(lludp_client *client, const lludp_complete_agent_movement *message,
                       void *context)
{
    (void)message;
    struct lobby *lobby = context;
    struct guest *guest = lludp_client_user_data(client);
    guest->local_id = ++lobby->last_local_id;
    guest->motion = (lludp_motion){.position = {128, 128, GROUND_M + 1}, .rotation.w = 1};
    if (lludp_client_move_into_region(client, guest->motion.position, (lludp_vec3){1, 0, 0},
                                      (uint32_t)time(NULL)) != LLUDP_OK ||
        lludp_entity_add(lobby->region, guest->local_id, guest) != LLUDP_OK)
        lludp_client_kick(client, "The lobby could not take you in.");
}

static void on_closed(lludp_client *client, lludp_close_reason reason, void *context)
{
    (void)reason;
    struct guest *guest = lludp_client_user_data(client);
    lludp_entity_remove(((struct lobby *)context)->region, guest->local_id);
    *guest = (struct guest){0};
}

static void on_chat(lludp_client *client, const lludp_chat_from_viewer *chat, void *context)
{
    const struct lobby *lobby = context;
    const struct guest *speaker = lludp_client_user_data(client);
    const lludp_session *session = lludp_client_session(client);
    char name[128];
    snprintf(name, sizeof name, "%s %s", session->first_name, session->last_name);
    const lludp_chat_from_simulator line = {.from_name = name,
                                            .source_id = session->agent_id,
                                            .source_type = CHAT_FROM_AGENT,
                                            .chat_type = chat->type,
                                            .audible = 1,
                                            .position = speaker->motion.position,
                                            .message = chat->message};
    for (size_t i = 0; chat->channel == 0 && i < GUESTS_MAX; i++) {
        if (lobby->guests[i].local_id)
            lludp_send_chat_from_simulator(lobby->guests[i].client, &line);
    }
}

/* A client waits for this answer, even if it is that nothing is worn. */
static void on_wearables(lludp_client *client, const lludp_agent_wearables_request *request,
                         void *context)
{
    (void)context;
    const lludp_agent_wearables_update reply = {.agent_id = request->agent_id,
                                                .session_id = request->session_id};
    lludp_send_agent_wearables_update(client, &reply);
}

static void on_controls(lludp_client *client, const lludp_agent_update *update, void *context)
{
    struct guest *guest = lludp_client_user_data(client);
    const float heading = 2 * atan2f(update->body_rotation.z, update->body_rotation.w);
    const float speed = update->control_flags & CONTROL_FORWARD ? WALK_M_PER_S : 0;
    guest->motion.rotation = (lludp_quat){0, 0, sinf(heading / 2), cosf(heading / 2)};
    guest->motion.velocity = (lludp_vec3){speed * cosf(heading), speed * sinf(heading), 0};
    lludp_entity_moved(((struct lobby *)context)->region, guest->local_id, &guest->motion,
                       lludp_clock_ms());
}

static void step(struct lobby *lobby, lludp_time_ms now)
{
    for (struct guest *guest = lobby->guests; guest < lobby->guests + GUESTS_MAX; guest++) {
        lludp_vec3 *at = &guest->motion.position;
        at->x = fminf(fmaxf(at->x + guest->motion.velocity.x * STEP_MS / 1000, 1), 255);
        at->y = fminf(fmaxf(at->y + guest->motion.velocity.y * STEP_MS / 1000, 1), 255);
        if (guest->local_id)
            lludp_entity_moved(lobby->region, guest->local_id, &guest->motion, now);
    }
}

/* Returns the id of the folder that it adds. */
static lludp_uuid add_folder(lludp_llsd *folders, const char *name, int type, lludp_uuid parent_id)
{
    const lludp_uuid id = {{(uint8_t)type}};
    lludp_llsd *folder = lludp_llsd_append(folders, lludp_llsd_map());
    lludp_llsd_set(folder, "folder_id", lludp_llsd_uuid(id));
    lludp_llsd_set(folder, "parent_id", lludp_llsd_uuid(parent_id));
    lludp_llsd_set(folder, "name", lludp_llsd_string(name));
    lludp_llsd_set(folder, "type_default", lludp_llsd_integer(type));
    return id;
}

/* Tells the region whom to expect, and the viewer where to go. */
static void log_in(struct lobby *lobby, const lludp_llsd *form, lludp_llsd *reply)
{
    struct guest *guest = lobby->guests;
    while (guest->client && guest < lobby->guests + GUESTS_MAX - 1)
        guest++;
    lludp_session session = {.first_name = lludp_llsd_as_string(lludp_llsd_get(form, "first")),
                             .last_name = lludp_llsd_as_string(lludp_llsd_get(form, "last")),
                             .circuit_code = (uint32_t)(guest - lobby->guests) + 1,
                             .user_data = guest};
    if (guest->client || getentropy(&session.agent_id, sizeof session.agent_id) != 0 ||
        getentropy(&session.session_id, sizeof session.session_id) != 0 ||
        lludp_region_expect(lobby->region, &session, &guest->client) != LLUDP_OK) {
        lludp_llsd_set(reply, "login", lludp_llsd_string("false"));
        lludp_llsd_set(reply, "message", lludp_llsd_string("The lobby is full."));
        return;
    }
    char seed_url[sizeof lobby->url + sizeof "seed"];
    snprintf(seed_url, sizeof seed_url, "%sseed", lobby->url);
    lludp_llsd_set(reply, "login", lludp_llsd_string("true"));
    lludp_llsd_set(reply, "first_name", lludp_llsd_string(session.first_name));
    lludp_llsd_set(reply, "last_name", lludp_llsd_string(session.last_name));
    lludp_llsd_set(reply, "agent_id", lludp_llsd_uuid(session.agent_id));
    lludp_llsd_set(reply, "session_id", lludp_llsd_uuid(session.session_id));
    lludp_llsd_set(reply, "circuit_code", lludp_llsd_integer((int32_t)session.circuit_code));
    lludp_llsd_set(reply, "sim_ip", lludp_llsd_string("127.0.0.1"));
    lludp_llsd_set(reply, "sim_port", lludp_llsd_integer(lludp_udp_address(lobby->udp).port));
    lludp_llsd_set(reply, "region_x", lludp_llsd_integer(CORNER_M));
    lludp_llsd_set(reply, "region_y", lludp_llsd_integer(CORNER_M));
    lludp_llsd_set(reply, "seed_capability", lludp_llsd_string(seed_url));
    lludp_llsd *folders = lludp_llsd_set(reply, "inventory-skeleton", lludp_llsd_array());
    const lludp_uuid root_id = add_folder(folders, "My Inventory", FOLDER_ROOT, (lludp_uuid){{0}});
    add_folder(folders, "Current Outfit", FOLDER_CURRENT_OUTFIT, root_id);
}

/* The body of the reply, from malloc(); or NULL. Everyone's inventory is empty, so the capabilities
 * need no secret in their addresses. */
static char *answer(struct lobby *lobby, const char *path, lludp_bytes body)
{
    char *text = NULL;
    size_t size;
    lludp_llsd *call = NULL, *reply = lludp_llsd_map();
    if (strcmp(path, "/seed") == 0) {
        char url[sizeof lobby->url + sizeof "inventory"];
        snprintf(url, sizeof url, "%sinventory", lobby->url);
        lludp_llsd_set(reply, "FetchInventoryDescendents2", lludp_llsd_string(url));
        lludp_llsd_format(LLUDP_LLSD_AS_XML, reply, &text, &size);
    } else if (strcmp(path, "/inventory") == 0) {
        lludp_llsd *folders = lludp_llsd_set(reply, "folders", lludp_llsd_array());
        lludp_llsd *folder = lludp_llsd_append(folders, lludp_llsd_map());
        lludp_llsd_set(folder, "categories", lludp_llsd_array());
        lludp_llsd_set(folder, "items", lludp_llsd_array());
        lludp_llsd_format(LLUDP_LLSD_AS_XML, reply, &text, &size);
    } else if (lludp_xmlrpc_parse_call(body, &call) == LLUDP_OK) {
        log_in(lobby, lludp_llsd_at(lludp_llsd_get(call, "params"), 0), reply);
        lludp_xmlrpc_format_response(reply, &text, &size);
    }
    lludp_llsd_free(call);
    lludp_llsd_free(reply);
    return text;
}

static void serve_http(struct lobby *lobby)
{
    const int caller = accept(lobby->listener, NULL, NULL);
    FILE *request = fdopen(caller, "r");
    if (!request)
        return;
    char line[1024], path[64] = "", *text = NULL;
    uint8_t body[BODY_MAX];
    size_t size = 0;
    if (fgets(line, sizeof line, request))
        sscanf(line, "POST %63s", path);
    while (*path && fgets(line, sizeof line, request) && strcmp(line, "\r\n") != 0) {
        if (strncasecmp(line, "Content-Length:", strlen("Content-Length:")) == 0)
            size = strtoul(strchr(line, ':') + 1, NULL, 10);
    }
    if (size <= sizeof body && fread(body, 1, size, request) == size)
        text = answer(lobby, path, (lludp_bytes){body, size});
    dprintf(caller, "HTTP/1.0 %s\r\nContent-Type: text/xml\r\nContent-Length: %zu\r\n\r\n%s",
            text ? "200 OK" : "400 Bad Request", text ? strlen(text) : 0, text ? text : "");
    free(text);
    fclose(request);
}

static bool listen_for_http(struct lobby *lobby, uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const struct timeval patience = {.tv_sec = 2}; /* accepted sockets inherit it */
    lobby->listener = socket(AF_INET, SOCK_STREAM, 0);
    snprintf(lobby->url, sizeof lobby->url, "http://127.0.0.1:%u/", port);
    return setsockopt(lobby->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           setsockopt(lobby->listener, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
           bind(lobby->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
           listen(lobby->listener, GUESTS_MAX) == 0;
}

static _Noreturn void run(struct lobby *lobby)
{
    for (lludp_time_ms next_step = lludp_clock_ms();;) {
        for (; next_step <= lludp_clock_ms(); next_step += STEP_MS)
            step(lobby, next_step);
        const lludp_udp_wait wait = lludp_udp_update(lobby->udp);
        const lludp_time_ms now = lludp_clock_ms();
        const lludp_time_ms deadline = wait.deadline < next_step ? wait.deadline : next_step;
        struct pollfd watched[] = {
            {.fd = lobby->listener, .events = POLLIN},
            {.fd = wait.watch ? lludp_udp_descriptor(lobby->udp) : -1, .events = POLLIN},
        };
        if (poll(watched, 2, deadline > now ? (int)(deadline - now) : 0) > 0 && watched[0].revents)
            serve_http(lobby);
        lludp_udp_receive(lobby->udp);
    }
}

int main(int argc, char **argv)
{
    struct lobby lobby = {0};
    lludp_region_config config = lludp_region_defaults();
    config.name = "Lobby";
    config.id = (lludp_uuid){{0x10, 0xBB, 0x1E}};
    config.x_m = config.y_m = CORNER_M;
    config.host = (lludp_host){.describe = describe, .terrain_patch = flat_ground};
    lludp_udp_config udp = lludp_udp_defaults();
    udp.address.port = argc > 1 ? (uint16_t)strtoul(argv[1], NULL, 10) : 9000;
    if (!(lobby.region = lludp_region_create(&config)) || !(lobby.udp = lludp_udp_open(&udp)) ||
        !listen_for_http(&lobby, lludp_udp_address(lobby.udp).port)) {
        perror("lobby");
        exit(EXIT_FAILURE);
    }
    lludp_udp_attach(lobby.udp, lobby.region);
    lludp_on_complete_agent_movement(lobby.region, on_arrival, &lobby);
    lludp_on_client_closed(lobby.region, on_closed, &lobby);
    lludp_on_agent_update(lobby.region, on_controls, &lobby);
    lludp_on_chat_from_viewer(lobby.region, on_chat, &lobby);
    lludp_on_agent_wearables_request(lobby.region, on_wearables, NULL);
    signal(SIGPIPE, SIG_IGN);
    printf("Login address: %s\n", lobby.url);
    fflush(stdout);
    run(&lobby);
}
