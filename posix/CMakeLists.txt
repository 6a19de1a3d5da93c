backstop_add_folder(posix)
backstop_add_folder(posix/tree USES posix)
backstop_add_layer(posix)
