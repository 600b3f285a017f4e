#include "engine/base/pattern.h"

#include "engine/base/buffer.h"
#include "engine/base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

struct Pattern {
    pcre2_code *code;
    Buffer source;
};

/* PCRE2 needs somewhere to write while it matches; each thread keeps one such place. */
static pthread_key_t scratch_key;
static pthread_once_t scratch_once = PTHREAD_ONCE_INIT;

static void scratch_free(void *scratch)
{
    pcre2_match_data_free(scratch);
}

static void scratch_key_create(void)
{
    pthread_key_create(&scratch_key, scratch_free);
}

static pcre2_match_data *thread_scratch(void)
{
    pcre2_match_data *scratch = pthread_getspecific(scratch_key);
    if (!scratch) {
        scratch = pcre2_match_data_create(1, NULL);
        if (!scratch)
            memory_exhausted(KIB);
        pthread_setspecific(scratch_key, scratch);
    }
    return scratch;
}

static int pattern_error(Slice source, int code)
{
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(code, reason, sizeof reason);
    return error_set(EINVAL, "regular expression %s: %s", QUOTE(source), (const char *)reason);
}

int pattern_compile(Slice source, Pattern **pattern)
{
    pthread_once(&scratch_once, scratch_key_create);
    int reason = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)(source.len ? source.data : ""), source.len,
                                     PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY,
                                     &reason, &offset, NULL);
    if (!code)
        return pattern_error(source, reason);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    *pattern = NEW(Pattern);
    (*pattern)->code = code;
    buffer_assign(&(*pattern)->source, source);
    return 0;
}

int pattern_match(const Pattern *pattern, Slice subject)
{
    int found = pcre2_match(pattern->code, (PCRE2_SPTR)(subject.len ? subject.data : ""),
                            subject.len, 0, 0, thread_scratch(), NULL);
    if (found >= 0)
        return 1;
    return found == PCRE2_ERROR_NOMATCH ? 0 : pattern_error(pattern_source(pattern), found);
}

Slice pattern_source(const Pattern *pattern)
{
    return buffer_slice(&pattern->source);
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->code);
    buffer_free(&pattern->source);
    free(pattern);
}
