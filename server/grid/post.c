/* Notices wait with their transaction, and then go to the boxes of this process. */
#include "grid/post.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/random.h"
#include "grid/questions.h"
#include "grid/visits.h"

struct post {
    lludp_uuid server_id;
    pthread_mutex_t mutex; /* guards the boxes */
    struct post_box *boxes;
    struct questions *questions;
};

struct envelope {
    struct db_sequel sequel;
    struct post *post;
    lludp_uuid region_id, recipient_id;
    enum notice_kind kind;
    char *body;
    size_t size;
};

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
    questions_destroy(post->questions);
    pthread_mutex_destroy(&post->mutex);
    free(post);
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

/* The null id stands for every region. */
static bool deliver(const struct envelope *envelope)
{
    const lludp_bytes body = {(const uint8_t *)envelope->body, envelope->size};
    bool is_taken = false;
    pthread_mutex_lock(&envelope->post->mutex);
    for (const struct post_box *box = envelope->post->boxes; box; box = box->next) {
        if (!lludp_uuid_is_null(envelope->region_id) &&
            !lludp_uuid_equal(box->region_id, envelope->region_id))
            continue;
        is_taken = box->take(envelope->kind, envelope->recipient_id, body, box->context);
        if (!is_taken)
            log_warning("the region %s is too busy, and has missed a notice",
                        lludp_uuid_format(box->region_id).text);
    }
    pthread_mutex_unlock(&envelope->post->mutex);
    return is_taken;
}

static void after_transaction(struct db_sequel *sequel, bool is_committed)
{
    struct envelope *envelope = (struct envelope *)sequel;
    if (is_committed && envelope->post)
        deliver(envelope);
    free(envelope->body);
    free(envelope);
}

bool post_to_region(struct db *db, lludp_uuid region_id, const struct notice *notice,
                    struct error *error)
{
    struct envelope *envelope = malloc(sizeof *envelope);
    if (!envelope)
        return error_no_memory(error);
    *envelope = (struct envelope){.sequel.run = after_transaction,
                                  .post = db_context(db),
                                  .region_id = region_id,
                                  .recipient_id = notice->recipient_id,
                                  .kind = notice->kind};
    bool is_sealed = lludp_llsd_format(LLUDP_LLSD_AS_BINARY, notice->body, &envelope->body,
                                       &envelope->size) == LLUDP_OK ||
                     error_no_memory(error);
    if (is_sealed && envelope->size > NOTICE_MAX_BYTES)
        is_sealed = error_set_kind(error, ERROR_REFUSED, "it is too long to pass on");
    if (is_sealed && db_add_sequel(db, &envelope->sequel, error))
        return true;
    after_transaction(&envelope->sequel, false);
    return false;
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

bool post_send(struct post *post, lludp_uuid region_id, const struct notice *notice)
{
    struct envelope envelope = {.post = post,
                                .region_id = region_id,
                                .recipient_id = notice->recipient_id,
                                .kind = notice->kind};
    const bool is_sent = lludp_llsd_format(LLUDP_LLSD_AS_BINARY, notice->body, &envelope.body,
                                           &envelope.size) == LLUDP_OK &&
                         envelope.size <= NOTICE_MAX_BYTES && deliver(&envelope);
    free(envelope.body);
    return is_sent;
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
    else if (!post_send(post, region_id, &notice))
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

void post_answer(struct post *post, const struct post_return *to, lludp_llsd *answer)
{
    questions_close(post->questions, to->question_id, POST_ANSWERED, answer);
}
