// Package study answers the questions that take more than one solve.
package study
