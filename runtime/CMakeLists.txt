backstop_add_layer(runtime PRIVATE fmt::fmt Threads::Threads)
