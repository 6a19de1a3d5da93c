backstop_add_folder(posix)
backstop_add_layer(posix)
