#include "fs/text/words.h"

#include <glib.h>
#include <stdio.h>

Slice text_trim(Slice text)
{
    while (text.len && g_ascii_isspace(*text.data))
        text = slice_skip(text, 1);
    while (text.len && g_ascii_isspace(text.data[text.len - 1]))
        text.len--;
    return text;
}

bool text_next_word(Slice *rest, Slice *word)
{
    *rest = text_trim(*rest);
    size_t len = 0;
    while (len < rest->len && !g_ascii_isspace(rest->data[len]))
        len++;
    *word = slice_head(*rest, len);
    *rest = slice_skip(*rest, len);
    return len > 0;
}

enum { WORD_MAX = 48 };

/* How many insertions, deletions, changes and swaps of neighbours turn one into the other. */
static size_t edit_distance(Slice a, Slice b)
{
    uint8_t cost[WORD_MAX + 1][WORD_MAX + 1];
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            size_t best = i + j;
            if (i && j) {
                bool differ = g_ascii_tolower(a.data[i - 1]) != g_ascii_tolower(b.data[j - 1]);
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.len][b.len];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate)
{
    Slice typed = suggestion->typed;
    Slice offered = slice_of(candidate);
    if (typed.len > WORD_MAX || offered.len > WORD_MAX)
        return;
    size_t distance = edit_distance(typed, offered);
    bool close = distance <= (offered.len > 4 ? 2 : 1) ||
                 (typed.len >= 3 && slice_starts_with(offered, typed));
    distance = 2 * distance + !slice_shared(typed, offered); /* a first letter is rarely wrong */
    if (close && (!*suggestion->text || distance < suggestion->distance)) {
        suggestion->distance = distance;
        snprintf(suggestion->text, sizeof suggestion->text, "; did you mean %s?", candidate);
    }
}
