// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/replace.h"

#include "util/base/alloc.h"
#include "util/base/hash.h"

#include <libgen.h>
#include <sys/stat.h>

int replacement__open(struct replacement *file, const char *path, struct error *err)
{
	AUTO_FREE char *copy = NULL, *temporary = NULL;
	struct stat st;
	bool exists = !stat(path, &st);

	*file = (struct replacement){ .path = realpath(path, NULL) ?: xstrdup(path) };
	copy = xstrdup(file->path);
	if (!exists || S_ISREG(st.st_mode))
		temporary = xasprintf("%s/.kmperf-%016llx", dirname(copy), hash__seed());
	file->out = temporary ? fopen(temporary, "wxe") : fopen(path, "we");
	if (!file->out)
		return error__sys(err, "cannot write '%s'", path);
	file->temporary = steal(temporary);
	if (file->temporary && exists)
		fchmod(fileno(file->out), st.st_mode & ACCESSPERMS);
	return 0;
}

int replacement__commit(struct replacement *file, struct error *err)
{
	bool failed = ferror(file->out);

	if (fclose(steal(file->out)) || failed ||
	    (file->temporary && rename(file->temporary, file->path)))
		return error__sys(err, "cannot write '%s'", file->path);
	free(steal(file->temporary));
	return 0;
}

void replacement__exit(struct replacement *file)
{
	auto_fclose(&file->out);
	if (file->temporary)
		unlink(file->temporary);
	free(file->temporary);
	free(file->path);
	*file = (struct replacement){ 0 };
}
