/* The events that are more than a message passed on, and handlers added at run time.
 *
 * Every message from a viewer has a lludp_on_...() in <lludp/messages.h>. Its handler gets the
 * message once, after the sender's ids in it have been checked. One handler serves each event; NULL
 * removes it. What a handler is given lasts until it returns. These messages are filtered first:
 *
 *   AgentUpdate            root agents only; in order; only when the movement is significant
 *   CompleteAgentMovement  not from a root agent; answer with lludp_client_move_into_region()
 *   ObjectImage            without the blocks that a later datagram has overtaken
 *   DeRezObject            once, with the ids of all its parts
 *   LogoutRequest          the library replies and closes the client afterwards
 *   GenericMessage, EstateOwnerMessage, GodlikeMessage
 *                          only methods that have no handler of their own */
#ifndef LLUDP_EVENTS_H
#define LLUDP_EVENTS_H

#include <lludp/codec.h>
#include <lludp/messages.h>

LLUDP_BEGIN_API

/* UseCircuitCode has been admitted. */
void lludp_on_client_connected(lludp_region *region,
                               void (*handler)(lludp_client *client, void *context), void *context);

typedef enum lludp_close_reason {
    LLUDP_CLOSED_BY_HOST,
    LLUDP_CLOSED_LOGOUT,
    LLUDP_CLOSED_KICKED,
    LLUDP_CLOSED_REPLACED,      /* by a new session of that agent or at that address */
    LLUDP_CLOSED_NEVER_ARRIVED, /* lludp_client_stage() tells how far it came */
    LLUDP_CLOSED_SILENT,
    LLUDP_CLOSED_NOT_ACKNOWLEDGING,
    LLUDP_CLOSED_NO_MEMORY,
} lludp_close_reason;

/* Such as "logged out". */
const char *lludp_close_reason_text(lludp_close_reason reason);

/* Exactly once for each client that lludp_region_expect() made. */
void lludp_on_client_closed(lludp_region *region,
                            void (*handler)(lludp_client *client, lludp_close_reason reason,
                                            void *context),
                            void *context);

/* An AgentUpdate whose camera moved significantly. Every number in it is finite. */
void lludp_on_agent_camera(lludp_region *region,
                           void (*handler)(lludp_client *client, const lludp_agent_update *update,
                                           void *context),
                           void *context);

/* One block of MultipleObjectUpdate. Every number in it is finite. */
typedef struct lludp_object_transform {
    uint32_t local_id;
    bool has_position, has_rotation, has_scale;
    bool whole_linkset;
    bool uniform_scale;
    lludp_vec3 position;
    lludp_quat rotation;
    lludp_vec3 scale;
    bool is_malformed;  /* cut short or not finite: of the above, only `local_id` is set */
    size_t block_index; /* in its message, whose blocks come one after another */
    /* May grow. */
} lludp_object_transform;

void lludp_on_object_transform(lludp_region *region,
                               void (*handler)(lludp_client *client,
                                               const lludp_object_transform *transform,
                                               void *context),
                               void *context);

/* The generic method `autopilot`, with its target in the region's own coordinates. */
void lludp_on_autopilot(lludp_region *region,
                        void (*handler)(lludp_client *client, lludp_vec3 target, void *context),
                        void *context);

/* A GenericMessage; or an EstateOwnerMessage or GodlikeMessage, which share their methods because
 * viewers in god mode send the one for the other. The sender's authority has not been checked. */
typedef struct lludp_method_call {
    const char *method;
    lludp_uuid invoice;
    lludp_uuid transaction_id;
    const char *const *parameters; /* each up to its first byte that is not text */
    size_t parameter_count;
    /* May grow. */
} lludp_method_call;

typedef void (*lludp_method_handler)(lludp_client *client, const lludp_method_call *call,
                                     void *context);

/* Names are matched in any letter case, and have at most 47 characters. A client's own methods come
 * after the region's. LLUDP_FULL past 64 in one table. */
lludp_status lludp_on_generic_method(lludp_region *region, const char *method,
                                     lludp_method_handler handler, void *context);
lludp_status lludp_on_estate_method(lludp_region *region, const char *method,
                                    lludp_method_handler handler, void *context);
lludp_status lludp_client_on_generic_method(lludp_client *client, const char *method,
                                            lludp_method_handler handler, void *context);

typedef struct lludp_received {
    lludp_message_number number;
    lludp_bytes body;
    const void *message; /* its struct; NULL outside the schema, where no id has been checked */
    /* May grow. */
} lludp_received;

/* One client's handler for a message that the region's handlers do not take. If it is `async`, then
 * `work` is first given the message on the executor, as a job, and `handle` follows on the region's
 * thread, with a NULL client if that has left. Either function may be NULL. */
typedef struct lludp_handler {
    lludp_message_number number;
    bool async;
    void (*work)(const lludp_received *received, void *context);
    void (*handle)(lludp_client *client, const lludp_received *received, void *context);
    void *context;
    /* May grow. */
} lludp_handler;

/* Replaces the client's handler for that number. LLUDP_FULL past 64; LLUDP_INVALID for a message
 * that viewers may not send. */
lludp_status lludp_client_add_handler_sized(lludp_client *client, const lludp_handler *handler,
                                            size_t handler_size);
static inline lludp_status lludp_client_add_handler(lludp_client *client,
                                                    const lludp_handler *handler)
{
    return lludp_client_add_handler_sized(client, handler, sizeof *handler);
}
void lludp_client_remove_handler(lludp_client *client, lludp_message_number number);

LLUDP_END_API

#endif
