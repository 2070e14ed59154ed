/* A list in the order of deadlines, and a thread that sleeps until the first. The thread starts
 * with the first question, so commands have none. Callbacks run under the lock. */
#include "grid/questions.h"

#include <stdlib.h>
#include <sys/queue.h>
#include <uv.h>

#include "base/clock.h"

enum { NS_PER_MS = 1000 * 1000 };

struct open_question {
    TAILQ_ENTRY(open_question) among_open;
    lludp_uuid id;
    lludp_time_ms deadline_ms;
    const void *asker;
    post_answered *answered;
    void *context;
};

struct questions {
    uv_mutex_t lock;
    uv_cond_t changed;
    uv_thread_t thread;
    bool has_thread, is_closing;
    TAILQ_HEAD(open_questions, open_question) open;
    size_t count;
};

struct questions *questions_create(void)
{
    struct questions *questions = calloc(1, sizeof *questions);
    if (!questions || uv_cond_init(&questions->changed) != 0) {
        free(questions);
        return NULL;
    }
    uv_mutex_init(&questions->lock);
    TAILQ_INIT(&questions->open);
    return questions;
}

static void end(struct questions *questions, struct open_question *question,
                enum post_outcome outcome, lludp_llsd *answer)
{
    TAILQ_REMOVE(&questions->open, question, among_open);
    questions->count--;
    question->answered(outcome, answer, question->context);
    free(question);
}

/* Gives the next deadline, or 0 if no question is left. */
static lludp_time_ms end_overdue(struct questions *questions, lludp_time_ms now_ms)
{
    struct open_question *next = TAILQ_FIRST(&questions->open);
    while (next && next->deadline_ms <= now_ms) {
        struct open_question *question = next;
        next = TAILQ_NEXT(question, among_open);
        end(questions, question, POST_UNANSWERED, NULL);
    }
    return next ? next->deadline_ms : 0;
}

static void keep_time(void *context)
{
    struct questions *questions = context;
    pthread_setname_np(pthread_self(), "questions");
    uv_mutex_lock(&questions->lock);
    while (!questions->is_closing) {
        const lludp_time_ms now_ms = clock_now_ms();
        const lludp_time_ms deadline_ms = end_overdue(questions, now_ms);
        if (deadline_ms)
            uv_cond_timedwait(&questions->changed, &questions->lock,
                              (deadline_ms - now_ms) * NS_PER_MS);
        else
            uv_cond_wait(&questions->changed, &questions->lock);
    }
    uv_mutex_unlock(&questions->lock);
}

void questions_destroy(struct questions *questions)
{
    uv_mutex_lock(&questions->lock);
    questions->is_closing = true;
    end_overdue(questions, UINT64_MAX);
    uv_cond_signal(&questions->changed);
    uv_mutex_unlock(&questions->lock);
    if (questions->has_thread)
        uv_thread_join(&questions->thread);
    uv_cond_destroy(&questions->changed);
    uv_mutex_destroy(&questions->lock);
    free(questions);
}

static void insert(struct questions *questions, struct open_question *question)
{
    struct open_question *earlier = TAILQ_LAST(&questions->open, open_questions);
    while (earlier && earlier->deadline_ms > question->deadline_ms)
        earlier = TAILQ_PREV(earlier, open_questions, among_open);
    questions->count++;
    if (earlier) {
        TAILQ_INSERT_AFTER(&questions->open, earlier, question, among_open);
    } else {
        TAILQ_INSERT_HEAD(&questions->open, question, among_open);
        uv_cond_signal(&questions->changed);
    }
}

bool questions_open(struct questions *questions, lludp_uuid id, uint32_t timeout_ms,
                    const void *asker, post_answered *answered, void *context)
{
    struct open_question *question = malloc(sizeof *question);
    if (!question)
        return false;
    *question = (struct open_question){.id = id,
                                       .deadline_ms = clock_now_ms() + timeout_ms,
                                       .asker = asker,
                                       .answered = answered,
                                       .context = context};
    uv_mutex_lock(&questions->lock);
    if (!questions->has_thread)
        questions->has_thread = uv_thread_create(&questions->thread, keep_time, questions) == 0;
    const bool is_open = questions->has_thread && questions->count < QUESTIONS_MAX;
    if (is_open)
        insert(questions, question);
    else
        free(question);
    uv_mutex_unlock(&questions->lock);
    return is_open;
}

void questions_close(struct questions *questions, lludp_uuid id, enum post_outcome outcome,
                     lludp_llsd *answer)
{
    uv_mutex_lock(&questions->lock);
    struct open_question *question = TAILQ_FIRST(&questions->open);
    while (question && !lludp_uuid_equal(question->id, id))
        question = TAILQ_NEXT(question, among_open);
    if (question)
        end(questions, question, outcome, answer);
    else
        lludp_llsd_free(answer);
    uv_mutex_unlock(&questions->lock);
}

void questions_give_up(struct questions *questions, const void *asker)
{
    uv_mutex_lock(&questions->lock);
    for (struct open_question *next = TAILQ_FIRST(&questions->open); next;) {
        struct open_question *question = next;
        next = TAILQ_NEXT(question, among_open);
        if (question->asker == asker)
            end(questions, question, POST_UNANSWERED, NULL);
    }
    uv_mutex_unlock(&questions->lock);
}
