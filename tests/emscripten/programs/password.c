// Reads a line without echo, tries to take away the keys that stop it, and never undoes either.
#include <stdio.h>
#include <termios.h>

int main(void) {
  struct termios settings;
  tcgetattr(0, &settings);
  settings.c_lflag &= ~(ECHO | ISIG);
  settings.c_cc[VINTR] = 0;
  printf("%d\n", tcsetattr(0, TCSAFLUSH, &settings));
  char line[16];
  return fgets(line, sizeof line, stdin) == NULL;
}
