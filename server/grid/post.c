/* A notice for a region of this process goes straight to its box, once its transaction has
 * committed. Any other is the courier's. */
#include "grid/post.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/random.h"
#include "grid/courier.h"
#include "grid/questions.h"
#include "grid/visits.h"

struct post {
    lludp_uuid server_id;
    struct questions *questions;
    pthread_mutex_t mutex; /* guards the rest */
    struct post_box *boxes;
    struct courier *courier;
    bool has_peers;
};

struct envelope {
    struct db_sequel sequel;
    struct post *post;
    struct dispatch dispatch; /* owns its body */
};

enum delivery { DELIVERY_NO_BOX, DELIVERY_REFUSED, DELIVERY_TAKEN };

struct post *post_create(void)
{
    struct post *post = malloc(sizeof *post);
    if (!post)
        return NULL;
    *post = (struct post){.server_id = random_uuid(),
                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .questions = questions_create()};
    if (post->questions)
        return post;
    free(post);
    return NULL;
}

void post_destroy(struct post *post)
{
    if (!post)
        return;
    courier_stop(post->courier);
    questions_destroy(post->questions);
    pthread_mutex_destroy(&post->mutex);
    free(post);
}

lludp_uuid post_server_id(const struct post *post)
{
    return post->server_id;
}

void post_serve(struct post *post, struct db *db)
{
    db_set_context(db, post);
}

void post_add_box(struct post *post, struct post_box *box)
{
    pthread_mutex_lock(&post->mutex);
    box->next = post->boxes;
    post->boxes = box;
    pthread_mutex_unlock(&post->mutex);
}

void post_remove_box(struct post *post, const struct post_box *box)
{
    pthread_mutex_lock(&post->mutex);
    for (struct post_box **link = &post->boxes; *link; link = &(*link)->next) {
        if (*link == box) {
            *link = box->next;
            break;
        }
    }
    pthread_mutex_unlock(&post->mutex);
}

static bool has_box(struct post *post, lludp_uuid region_id)
{
    pthread_mutex_lock(&post->mutex);
    const struct post_box *box = post->boxes;
    while (box && !lludp_uuid_equal(box->region_id, region_id))
        box = box->next;
    pthread_mutex_unlock(&post->mutex);
    return box != NULL;
}

/* The null id stands for every region. */
static enum delivery deliver(struct post *post, const struct dispatch *dispatch)
{
    const bool is_for_all = lludp_uuid_is_null(dispatch->region_id);
    enum delivery delivery = DELIVERY_NO_BOX;
    pthread_mutex_lock(&post->mutex);
    for (const struct post_box *box = post->boxes; box; box = box->next) {
        if (!is_for_all && !lludp_uuid_equal(box->region_id, dispatch->region_id))
            continue;
        delivery = box->take(dispatch->kind, dispatch->recipient_id, dispatch->body, box->context)
                       ? DELIVERY_TAKEN
                       : DELIVERY_REFUSED;
        if (delivery == DELIVERY_REFUSED)
            log_warning("the region %s is too busy, and has missed a notice",
                        lludp_uuid_format(box->region_id).text);
    }
    pthread_mutex_unlock(&post->mutex);
    return delivery;
}

/* The caller unseals it, whatever the result. */
static bool seal(struct dispatch *dispatch, lludp_uuid region_id, const struct notice *notice,
                 struct error *error)
{
    char *body = NULL;
    size_t size = 0;
    const lludp_status status = lludp_llsd_format(LLUDP_LLSD_AS_BINARY, notice->body, &body, &size);
    *dispatch = (struct dispatch){.region_id = region_id,
                                  .recipient_id = notice->recipient_id,
                                  .kind = notice->kind,
                                  .body = {(const uint8_t *)body, size}};
    if (status != LLUDP_OK)
        return error_no_memory(error);
    return size <= NOTICE_MAX_BYTES ||
           error_set_kind(error, ERROR_REFUSED, "it is too long to pass on");
}

static void unseal(const struct dispatch *dispatch)
{
    free((void *)dispatch->body.data);
}

static void after_transaction(struct db_sequel *sequel, bool is_committed)
{
    struct envelope *envelope = (struct envelope *)sequel;
    if (is_committed && envelope->post)
        deliver(envelope->post, &envelope->dispatch);
    unseal(&envelope->dispatch);
    free(envelope);
}

bool post_to_region(struct db *db, lludp_uuid region_id, const struct notice *notice,
                    struct error *error)
{
    struct post *post = db_context(db);
    struct envelope *envelope = malloc(sizeof *envelope);
    if (!envelope)
        return error_no_memory(error);
    *envelope = (struct envelope){.sequel.run = after_transaction, .post = post};
    if (!seal(&envelope->dispatch, region_id, notice, error) ||
        !db_add_sequel(db, &envelope->sequel, error)) {
        after_transaction(&envelope->sequel, false);
        return false;
    }
    bool is_addressed;
    return !post || has_box(post, region_id) ||
           courier_write(db, post->server_id, &envelope->dispatch, &is_addressed, error);
}

bool post_to_all_regions(struct db *db, const struct notice *notice, struct error *error)
{
    return post_to_region(db, (lludp_uuid){{0}}, notice, error);
}

bool post_to_recipient(struct db *db, const struct notice *notice, bool *is_sent,
                       struct error *error)
{
    struct whereabouts whereabouts;
    if (!visits_find(db, notice->recipient_id, &whereabouts, error))
        return false;
    if (is_sent)
        *is_sent = whereabouts.is_online;
    return !whereabouts.is_online || post_to_region(db, whereabouts.region_id, notice, error);
}

bool post_alert(struct db *db, lludp_uuid recipient_id, const char *text, struct error *error)
{
    lludp_llsd *body = lludp_llsd_map();
    lludp_llsd_set(body, "text", lludp_llsd_string(text));
    const bool is_posted =
        post_to_recipient(db, &(struct notice){NOTICE_ALERT, recipient_id, body}, NULL, error);
    lludp_llsd_free(body);
    return is_posted;
}

static bool send_abroad(struct post *post, const struct dispatch *dispatch, bool can_wait)
{
    pthread_mutex_lock(&post->mutex);
    const bool is_sent = post->has_peers && (can_wait || !courier_is_held_up(post->courier)) &&
                         courier_send(post->courier, dispatch);
    pthread_mutex_unlock(&post->mutex);
    return is_sent;
}

static bool send_at_once(struct post *post, lludp_uuid region_id, const struct notice *notice,
                         bool can_wait)
{
    struct dispatch dispatch;
    struct error ignored;
    const bool is_sealed =
        seal(&dispatch, region_id, notice, &ignored) && !lludp_uuid_is_null(region_id);
    const enum delivery delivery = is_sealed ? deliver(post, &dispatch) : DELIVERY_REFUSED;
    const bool is_sent = delivery == DELIVERY_TAKEN ||
                         (delivery == DELIVERY_NO_BOX && send_abroad(post, &dispatch, can_wait));
    unseal(&dispatch);
    return is_sent;
}

bool post_send(struct post *post, lludp_uuid region_id, const struct notice *notice)
{
    return send_at_once(post, region_id, notice, true);
}

void post_ask(struct post *post, lludp_uuid region_id, const struct post_question *question,
              const void *asker, post_answered *answered, void *context)
{
    const lludp_uuid id = random_uuid();
    lludp_llsd_set(question->body, "asking_server", lludp_llsd_uuid(post->server_id));
    lludp_llsd_set(question->body, "question_id", lludp_llsd_uuid(id));
    const struct notice notice = {question->kind, question->recipient_id, question->body};
    if (!questions_open(post->questions, id, question->timeout_ms, asker, answered, context))
        answered(POST_UNDELIVERED, NULL, context);
    else if (!send_at_once(post, region_id, &notice, false))
        questions_close(post->questions, id, POST_UNDELIVERED, NULL);
    lludp_llsd_free(question->body);
}

void post_give_up(struct post *post, const void *asker)
{
    questions_give_up(post->questions, asker);
}

struct post_return post_return_of(const struct notice *question)
{
    return (struct post_return){lludp_llsd_as_uuid(lludp_llsd_get(question->body, "asking_server")),
                                lludp_llsd_as_uuid(lludp_llsd_get(question->body, "question_id"))};
}

/* `kind` is NOTICE_ANSWER or NOTICE_RETURNED. It frees `body`. */
static void send_reply(struct post *post, const struct post_return *to, enum notice_kind kind,
                       lludp_llsd *body)
{
    struct dispatch dispatch;
    struct error ignored;
    if (seal(&dispatch, (lludp_uuid){{0}}, &(struct notice){kind, to->question_id, body},
             &ignored) &&
        !lludp_uuid_is_null(to->server_id)) {
        dispatch.server_id = to->server_id;
        send_abroad(post, &dispatch, true);
    }
    unseal(&dispatch);
    lludp_llsd_free(body);
}

void post_answer(struct post *post, const struct post_return *to, lludp_llsd *answer)
{
    if (lludp_uuid_equal(to->server_id, post->server_id))
        questions_close(post->questions, to->question_id, POST_ANSWERED, answer);
    else
        send_reply(post, to, NOTICE_ANSWER, answer);
}

/* NULL if it is not LLSD. */
static lludp_llsd *body_of(const struct dispatch *dispatch)
{
    lludp_llsd *body = NULL;
    lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, dispatch->body, &body);
    return body;
}

/* If it was a question, its asker need not wait. */
static void on_returned(const struct dispatch *dispatch, void *context)
{
    struct post *post = context;
    lludp_llsd *body = body_of(dispatch);
    const struct post_return asker = post_return_of(&(struct notice){.body = body});
    lludp_llsd_free(body);
    if (lludp_uuid_equal(asker.server_id, post->server_id))
        questions_close(post->questions, asker.question_id, POST_UNDELIVERED, NULL);
    else
        send_reply(post, &asker, NOTICE_RETURNED, lludp_llsd_map());
}

static void on_received(const struct dispatch *dispatch, void *context)
{
    struct post *post = context;
    if (dispatch->kind == NOTICE_ANSWER)
        questions_close(post->questions, dispatch->recipient_id, POST_ANSWERED, body_of(dispatch));
    else if (dispatch->kind == NOTICE_RETURNED)
        questions_close(post->questions, dispatch->recipient_id, POST_UNDELIVERED, NULL);
    else if (deliver(post, dispatch) != DELIVERY_TAKEN)
        on_returned(dispatch, post);
}

bool post_open(struct post *post, struct db *db, bool has_peers, struct error *error)
{
    const struct courier_client client = {post->server_id, on_received, on_returned, post};
    pthread_mutex_lock(&post->mutex);
    post->courier = courier_start(db, &client, error);
    post->has_peers = post->courier && has_peers;
    pthread_mutex_unlock(&post->mutex);
    return post->courier != NULL;
}

bool post_forget_absent_servers(struct db *db, struct error *error)
{
    return db_run(db, "DELETE FROM post WHERE server_id NOT IN (SELECT id FROM servers)",
                  DB_NO_ARGUMENTS, error);
}
