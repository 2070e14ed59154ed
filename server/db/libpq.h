/* libpq is loaded when it is first needed. Linked in, it and the libraries behind it would add
 * almost 3 MB to every server on SQLite. Call PQfinish as libpq.finish, and so on. */
#pragma once

#include <libpq-fe.h>

#include "base/error.h"

// clang-format off
#define LIBPQ_FUNCTIONS(X) \
    X(clear) X(cmdStatus) X(cmdTuples) X(connectdbParams) X(conninfoFree) X(conninfoParse) \
    X(consumeInput) X(db) X(errorMessage) X(finish) X(flush) X(ftype) X(getResult) X(getlength) \
    X(getvalue) X(isBusy) X(nfields) X(ntuples) X(parameterStatus) X(putCopyData) X(putCopyEnd) \
    X(resultErrorField) X(resultErrorMessage) X(resultStatus) X(sendPrepare) X(sendQuery) \
    X(sendQueryPrepared) X(serverVersion) X(setNoticeProcessor) X(setSingleRowMode) \
    X(setnonblocking) X(socket) X(status) X(notifies) X(freemem) X(transactionStatus)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): the name is being declared
#define LIBPQ_MEMBER(name) __typeof__(PQ##name) *name;

/* Filled once, by libpq_load. */
extern struct libpq {
    LIBPQ_FUNCTIONS(LIBPQ_MEMBER)
} libpq;

/* From any thread, any number of times. */
bool libpq_load(struct error *error);
