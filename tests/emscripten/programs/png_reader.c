// Reads each PNG file that its arguments name. libpng reports a damaged one by longjmp.
#include <png.h>
#include <stdio.h>

static void on_error(png_structp png, png_const_charp message) {
  printf("libpng: %s\n", message);
  png_longjmp(png, 1);
}

static void read_png(const char* path) {
  FILE* file = fopen(path, "rb");
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, NULL);
  png_infop info = png_create_info_struct(png);
  if (setjmp(png_jmpbuf(png)) == 0) {
    png_init_io(png, file);
    png_read_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    const unsigned height = png_get_image_height(png, info);
    printf("%s: %ux%u, last row begins with %d\n", path, png_get_image_width(png, info), height,
           png_get_rows(png, info)[height - 1][0]);
  } else {
    printf("%s: recovered\n", path);
  }
  png_destroy_read_struct(&png, &info, NULL);
  fclose(file);
}

int main(int argc, char** argv) {
  for (int index = 1; index < argc; ++index) {
    read_png(argv[index]);
  }
  return 0;
}
