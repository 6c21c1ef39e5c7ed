    :: d_step {
        c_expr { MT_HAS_{{step}} } ->
        c_code { now.facts = mt_take(&now.world, now.page * {{page}} + {{step}}); };
        page = 0
    }
