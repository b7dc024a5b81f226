/* Hands a compressed module to the kernel as it is, which kmod does from version 31 on. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COMPRESSED_FILE = 4 };

int main(int argc, char **argv)
{
	if (argc == 2 && syscall(SYS_finit_module, open(argv[1], O_RDONLY), "", COMPRESSED_FILE) == 0)
		return 0;
	perror("finit_module");
	return 1;
}
