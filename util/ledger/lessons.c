// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/ledger/lessons.h"

#include "util/ledger/facts.h"

#define AMBIGUOUS QUESTION

void lessons__exit(struct lessons *lessons)
{
	map__exit(&lessons->answers);
	interner__exit(&lessons->texts);
}

void lessons__learn(struct lessons *lessons, u64 question, const char *answer)
{
	u64 known = map__get(&lessons->answers, question);

	if (!known)
		map__put_pointer(&lessons->answers, question,
				 interner__text(&lessons->texts, answer));
	else if (known != AMBIGUOUS && strcmp(fact__text(known), answer) != 0)
		map__put(&lessons->answers, question, AMBIGUOUS);
}

const char *lessons__answer(const struct lessons *lessons, u64 fact)
{
	if (fact & QUESTION)
		fact = map__get(&lessons->answers, fact);
	return fact == AMBIGUOUS ? NULL : fact__text(fact);
}
