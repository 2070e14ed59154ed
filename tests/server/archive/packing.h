/* Makes archives and imports them into a scratch world. */
#pragma once

#include "archive/oar.h"
#include "server/region/stored.h"

#define CONTROL_XML                                                                                \
    "<?xml version=\"1.0\" encoding=\"utf-16\"?>"                                                  \
    "<archive major_version=\"0\" minor_version=\"8\"/>"

/* A part or an object of one prim, at 10, 20, 30 unless `more` says otherwise. */
#define PART(name, more)                                                                           \
    "<SceneObjectPart><Name>" name "</Name>"                                                       \
    "<GroupPosition><X>10</X><Y>20</Y><Z>30</Z></GroupPosition>" more "</SceneObjectPart>"
#define OBJECT(name, more) "<SceneObjectGroup>" PART(name, more) "</SceneObjectGroup>"

struct packed_file {
    const char *name;
    const void *content;
    size_t size; /* 0 for text that ends in a NUL */
};

/* A list of files, ended by one with no name. */
#define FILES(...) ((const struct packed_file[]){__VA_ARGS__, {0}})
#define TEXT_FILE(name, text)                                                                      \
    {                                                                                              \
        name, text, 0                                                                              \
    }
#define CONTROL_FILE TEXT_FILE("archive.xml", CONTROL_XML)

/* The caller frees these. */
struct buffer pack_tar(const struct packed_file *files);
struct buffer pack_oar(const struct packed_file *files);

/* What was printed is in `words`. */
struct outcome {
    bool succeeded;
    struct import_report report; /* its counts only */
    char words[1 << 14];
};

enum import_mode { REPLACING, MERGING };

struct outcome import_path(struct scratch *scratch, const char *path, enum import_mode mode);
struct outcome import_bytes(struct scratch *scratch, lludp_bytes file);
/* Asserts that it succeeds. */
struct outcome import_files(struct scratch *scratch, const struct packed_file *files,
                            enum import_mode mode);

#define assert_holds(text, words) assert_true(text_holds(text, words))
/* Shows the text if it lacks the words. */
bool text_holds(const char *text, const char *words);

lludp_uuid id_of(const char *text);

/* Valid until the next call. */
const char *kept_xml(struct scratch *scratch, lludp_uuid kept_id);
