function x = matsmo_randn()
% One randn from the twister, for a loop. The normal numbers for its next 312 uniforms are worked
% out together, and each is then known by its uniform. Those that need more draws stand as 0.
    persistent uniforms values edges = matsmo_draw('edges');
    x = values(uniforms == builtin('rand'));
    if x
    else
        [x, uniforms, values] = matsmo_ziggurat(0, edges);
    end
end
