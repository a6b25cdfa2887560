-module(th_image).

-export([scale/1, scale/2]).

scale(Img) ->
    scale(Img, th_srv:size()).

scale(Img, Size) ->
    {Img, Size}.

