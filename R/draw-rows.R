# The ggplot2 layers of a `rows_view()`, which every plot of rows shares.

# The plot of a `rows_view()`, with layers `below` and `above` the rows, and its labels on top.
rows_plot <- function(view, below, above = NULL) {
  points <- view$points
  values <- points[["colour"]]
  if (is_continuous(values)) {
    points$colour <- as.double(values)
  }
  palette <- view$colour$palette
  new_plot(points, x = "x", y = "y") +
    (if (!is.null(view$cells)) density_layers(view$cells)) +
    below +
    ellipse_tint(view) +
    point_layers(points, view$colour$fixed, !is.null(view$shape), view$fade %||% 1) +
    above +
    ellipse_outlines(view) +
    centroid_layers(view) +
    (if (!is.null(values)) {
      scale <- colour_scale(values[mapped_rows(points, "colour")], palette)
      # A title given to the scale would override the user's own `labs()`.
      list(scale, ggplot2::labs(colour = view$colour$title))
    }) +
    shape_scale(view) +
    rows_label_layer(view)
}

# A layer of what `summarise()` makes of each group's rows in each panel, so facets get their own.
group_layer <- function(geom, rows, mapping, summarise, ...) {
  ggplot2::layer(
    geom = geom,
    stat = group_stat(summarise),
    position = "identity",
    data = rows,
    mapping = do.call(
      map_columns,
      c(list(x = "x", y = "y", group = ".group"), mapping),
      quote = TRUE
    ),
    params = list(...),
    inherit.aes = FALSE,
    show.legend = FALSE
  )
}

group_stat <- function(summarise) {
  force(summarise)
  ggplot2::ggproto(
    NULL,
    ggplot2::Stat,
    optional_aes = "weight",
    dropped_aes = "weight",
    compute_group = function(data, scales) summarise(data)
  )
}

ellipse_summary <- function(ellipse, level, announce) {
  force(ellipse)
  force(level)
  force(announce)
  function(rows) {
    outline <- group_ellipse(cbind(rows$x, rows$y), rows$weight, ellipse, level)
    if (is.null(outline) && announce) {
      inform_ferropca("No ellipse for a group with too few rows in panel {rows$PANEL[1L]}.")
    }
    outline %||% data.frame()
  }
}

ellipse_layer <- function(view, geom, mapping, ..., announce = FALSE) {
  region <- view$region
  summary <- ellipse_summary(region$ellipse, region$level, announce)
  group_layer(
    geom,
    frame_rows(view$members, region$rows),
    c(weight = "weight", mapping),
    summary,
    ...
  )
}

ellipse_tint <- function(view) {
  # Many tints would pile up into mud.
  count <- nlevels(view$members[["colour"]])
  if (!is.null(view$region) && count %in% seq_along(group_palette)) {
    tint <- bquote(ggplot2::after_scale(ggplot2::alpha(colour, .(min(0.1, 0.2 / count)))))
    ellipse_layer(view, "polygon", list(colour = "colour", fill = tint), linetype = "blank")
  }
}

ellipse_outlines <- function(view) {
  # A white edge keeps a line visible over a mass of points.
  crowded <- nrow(view$all) > 1000L
  groups <- function(...) ellipse_layer(view, "path", ...)
  t2 <- function(...) {
    mapping <- map_columns(x = "x", y = "y", group = "group")
    ggplot2::geom_path(mapping, view$t2, ..., inherit.aes = FALSE)
  }
  c(
    if (!is.null(view$region)) {
      list(
        if (crowded) groups(NULL, colour = "white", linewidth = 1.2),
        if (is.null(view$members[["colour"]])) {
          groups(NULL, colour = plot_colours[["ink"]], linewidth = 0.5, announce = TRUE)
        } else {
          groups(list(colour = "colour"), linewidth = 0.5, announce = TRUE)
        }
      )
    },
    if (!is.null(view$t2)) {
      list(
        if (crowded) t2(colour = "white", linewidth = 1.2),
        t2(colour = plot_colours[["accent"]], linewidth = 0.5, linetype = "dashed")
      )
    }
  )
}

mean_place <- function(rows) {
  as_frame(lapply(rows[c("x", "y")], stats::weighted.mean, rows$weight))
}

centroid_layers <- function(view) {
  if (isTRUE(view$centroids)) {
    disc <- function(mapping, ...) {
      group_layer("point", view$members, c(list(weight = "weight"), mapping), mean_place, ...)
    }
    shaped <- !is.null(view$grouping) &&
      identical(view$members[["shape"]], view$members[[view$grouping]])
    own <- c(colour = "colour", shape = "shape")[c(identical(view$grouping, "colour"), shaped)]
    size <- if (shaped) 6.2 else 4.8
    list(
      disc(NULL, colour = plot_colours[["ink"]], size = size),
      disc(NULL, colour = "white", size = size - 0.8),
      if (length(own) > 0L) disc(as.list(own), size = 3.2 - 0.6 * shaped, stroke = 0.5 + shaped / 2)
    )
  }
}

# No layer fixes the shape of fitted rows, so that the user's `aes(shape = )` applies.
point_layers <- function(points, fixed, shaped, fade) {
  layer <- function(rows, colour, mapping, ...) {
    mapping <- do.call(map_columns, c(list(colour = if (is.null(colour)) "colour"), mapping))
    style <- c(list(...), if (!is.null(colour)) list(colour = colour))
    do.call(ggplot2::geom_point, c(list(mapping, if (!all(rows)) points[rows, ]), style))
  }
  own <- points$role == "Fitted rows"
  style <- point_style(sum(own))
  shapes <- list(shape = if (shaped) "shape")
  keys <- c(colour = TRUE, shape = TRUE, stroke = FALSE)
  stroke <- if (shaped) 0.65 else 0.2
  layers <- list(
    layer(
      own,
      fixed,
      shapes,
      size = style$size,
      alpha = fade * style$alpha,
      stroke = stroke,
      show.legend = keys
    )
  )
  roles <- intersect(names(role_shapes)[-1L], points$role)
  size <- point_style(sum(!own))$size
  for (role in roles) {
    rows <- points$role == role
    plain <- if (all(is.na(points[["colour"]][rows]))) plot_colours[["ink"]]
    inner <- shaped && all(mapped_rows(points, "shape")[rows])
    layers <- c(
      layers,
      layer(
        rows,
        plain,
        list(x = "x", y = "y", stroke = "role"),
        shape = role_shapes[[role]],
        size = if (inner) 1.9 * size else size,
        fill = "white",
        inherit.aes = FALSE,
        show.legend = !keys
      ),
      if (inner) layer(rows, plain, shapes, size = 0.8 * size, show.legend = FALSE)
    )
  }
  c(layers, if (length(roles) > 0L) role_scale(roles, size / 2.5))
}

# Roles get their legend through the stroke, which leaves the shapes to the groups.
role_scale <- function(roles, stroke) {
  key <- list(shape = unname(role_shapes[roles]), size = 2.3, colour = plot_colours[["ink"]])
  ggplot2::scale_discrete_manual(
    "stroke",
    name = NULL,
    values = rep(stroke, length(roles)),
    limits = roles,
    guide = ggplot2::guide_legend(order = 3, override.aes = key)
  )
}

shape_scale <- function(view) {
  if (is.null(view$shape)) {
    return(NULL)
  }
  values <- view$points$shape[mapped_rows(view$points, "shape")]
  parts <- c("values", "title")
  guide <- if (identical(view$shape[parts], view$colour[parts]) && is.null(view$colour$palette)) {
    # The same title and order merge it with the legend of colours.
    ggplot2::guide_legend(order = 1)
  } else {
    group_guide(values, order = 2)
  }
  list(
    ggplot2::scale_shape_manual(
      values = group_shapes[seq_len(nlevels(values))],
      limits = c(levels(values), if (anyNA(values)) NA),
      na.value = missing_shape,
      guide = guide
    ),
    ggplot2::labs(shape = view$shape$title)
  )
}
