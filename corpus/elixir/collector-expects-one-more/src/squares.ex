defmodule Squares do
  @workers 3

  def main do
    parent = self()
    for n <- 1..@workers, do: spawn_link(fn -> send(parent, {:square, n * n}) end)

    Enum.reduce(0..@workers, 0, fn _, sum ->
      receive do
        {:square, square} -> sum + square
      end
    end)
  end
end
