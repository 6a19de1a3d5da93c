// The libraries that js/pack/ embeds. Their own sources are not checked.
declare module "kept/*";
